"""A ride goes from HTTP to charge, invoice, payment and mail, and `serve --stack` shows it."""

import json
import sys
from collections.abc import Generator

import httpx
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from harness import ROOT, Blueprint, Stack, expect

sys.path.append(str(ROOT / "tests/http"))

from journey import CUSTOMER, NUMBER, RENTAL, SETTINGS, follow_a_ride
from serving import mailpit, serve

OWN_STACK = Blueprint({"optional_services": ["notifications"]})


class Signed(httpx.Auth):
    def __init__(self, environment: dict[str, str]) -> None:
        credentials = Credentials(environment["AWS_ACCESS_KEY_ID"], environment["AWS_SECRET_ACCESS_KEY"])
        self.signer = SigV4Auth(credentials, "execute-api", environment["AWS_REGION"])

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        # The signature is over a query whose spaces are %20.
        request.url = httpx.URL(str(request.url).replace("+", "%20"))
        signed = AWSRequest(request.method, str(request.url), data=request.content)
        self.signer.add_auth(signed)
        request.headers.update(dict(signed.headers))
        yield request


def run(stack: Stack) -> None:
    api = json.loads(stack.terraform("output", "-json", "api"))
    api_id = httpx.URL(api["url"]).host.partition(".")[0]
    grant = {"Effect": "Allow", "Action": "execute-api:Invoke", "Resource": f"{api['arn']}/*"}
    caller = Signed(stack.user(json.dumps({"Version": "2012-10-17", "Statement": [grant]})))
    routes = stack.cloud.client("apigatewayv2").get_routes(ApiId=api_id)["Items"]
    expect("the routes' authorization", {route["AuthorizationType"] for route in routes}, {"AWS_IAM"})

    address = f"{stack.cloud.endpoint}/_aws/execute-api/{api_id}/$default/"
    with mailpit() as mailbox, httpx.Client(base_url=address, auth=caller, timeout=60, trust_env=False) as http:
        parameter = f"/farebox/{stack.name}/smtp-url"
        stack.cloud.client("ssm").put_parameter(Name=parameter, Value=mailbox.smtp_url, Type="SecureString")
        stack.configure(SETTINGS)
        expect("without credentials", http.get("v1/charges", auth=None).status_code, 403)
        expect("malformed JSON", http.post("v1/events", content="{").status_code, 400)
        expect("past the limit", http.post("v1/events", content=" " * 1_000_001).status_code, 413)
        follow_a_ride(http, stack.farebox, mailbox)

        stack.tick("jobs")
        days = [{"day": "2025-11-02", "rides": 1, "amount": 100, "currency": "EUR"}]
        expect("figures after a tick", http.get("v1/figures").json()["days"], days)

        # A scan of billing's table also passes over its other records.
        rentals, query = [], {"limit": "1"}
        while True:
            page = http.get("v1/charges", params=query).raise_for_status().json()
            rentals += [charge["rentalId"] for charge in page["items"]]
            if not page["nextCursor"]:
                break
            query["cursor"] = page["nextCursor"]
        expect("all charges, page by page", rentals, [RENTAL])

    with serve(stack.programs.farebox, stack.folder, stack.operator, "--stack", stack.name) as served:
        for path, thing, words in [("/", "", "1.00"), ("/customer", CUSTOMER, NUMBER), ("/invoice", NUMBER, "Flat")]:
            page = served.http.get(path, params={"id": thing}).raise_for_status().text
            expect(f"the console's {path} has {words}", words in page, True)
        expect("the exit status after Ctrl-C", served.stop(), 0)
