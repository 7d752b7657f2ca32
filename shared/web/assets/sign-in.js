// @ts-check
// The link that `farebox serve` prints has the token after its "#". Take it out of the address bar, and sign in.

/** @returns {void} */
function signInFromLink() {
  const token = location.hash.slice(1);
  const field = document.getElementById("token");
  if (token && field instanceof HTMLInputElement) {
    history.replaceState(null, "", location.pathname);
    field.value = token;
    field.form?.submit();
  }
}

addEventListener("hashchange", signInFromLink);
signInFromLink();
