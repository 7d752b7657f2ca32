import json
import platform
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .checks import Json, eventually, run_command
from .cloud import Cloud
from .programs import ROOT, Programs

ARCHITECTURE = "x86_64" if platform.machine() == "x86_64" else "arm64"
PROVIDERS = ROOT / "target/terraform-providers"
# Terraform's plugin cache does not take two writers.
ONE_INIT = threading.Lock()
# ministack checks these actions against the wrong resource, so a grant on the right one does not count there.
MISREAD_ACTIONS = ("events:DescribeEventBus", "dynamodb:ListTagsOfResource", "ses:SendEmail", "ses:SendRawEmail")


def for_emulator(policy: Json) -> str:
    """The policy, with those misread actions that it grants allowed on any resource."""
    granted = [action for grant in policy["Statement"] for action in grant["Action"] if action in MISREAD_ACTIONS]
    anywhere = [{"Effect": "Allow", "Action": action, "Resource": "*"} for action in granted]
    return json.dumps(policy | {"Statement": policy["Statement"] + anywhere})


@dataclass(frozen=True)
class Blueprint:
    """The example's variables, and descriptors to add to the real ones. Those borrow billing's package."""

    variables: Json
    descriptors: Sequence[Json] = ()


@dataclass
class Stack:
    """terraform/example, applied from a copy so that the checkout gets no state."""

    cloud: Cloud
    programs: Programs
    name: str
    operator: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def deploy(cloud: Cloud, programs: Programs, name: str, blueprint: Blueprint) -> "Stack":
        stack = Stack(cloud, programs, name)
        stack.copy_module()
        packages = stack.folder / "target/lambda"
        for descriptor in blueprint.descriptors:
            (stack.folder / f"schemas/services/{descriptor['name']}.json").write_text(json.dumps(descriptor))
            shutil.copytree(packages / "billing", packages / descriptor["name"])
        variables = {"name": name, "architecture": ARCHITECTURE, **blueprint.variables}
        (stack.folder / "terraform/example/terraform.tfvars.json").write_text(json.dumps(variables))
        with ONE_INIT:
            stack.terraform("init")
        stack.apply()
        stack.admit_roles()
        return stack

    def copy_module(self) -> None:
        """Takes the module, the schemas and the packages of the programs. Terraform's state and variables stay."""
        for old in (self.folder / "terraform").glob("*.tf"):
            old.unlink()
        shutil.rmtree(self.folder / "schemas", ignore_errors=True)
        local_state = shutil.ignore_patterns(".terraform*", "*.tfstate*", "*.tfvars*")
        for part in ("terraform", "schemas"):
            shutil.copytree(self.programs.source / part, self.folder / part, ignore=local_state, dirs_exist_ok=True)
        shutil.copytree(self.programs.packages, self.folder / "target/lambda", dirs_exist_ok=True)

    def admit_roles(self) -> None:
        """Makes the module's policies count on the emulator, for the functions and for the operator."""
        iam = self.cloud.client("iam")
        for function in self.cloud.client("lambda").get_paginator("list_functions").paginate().search("Functions"):
            if function["FunctionName"].startswith(self.resource("")):
                role = function["Role"].split("/")[-1]
                policy = iam.get_role_policy(RoleName=role, PolicyName="descriptor")["PolicyDocument"]
                iam.put_role_policy(RoleName=role, PolicyName="emulator", PolicyDocument=for_emulator(policy))
        self.operator = self.user(for_emulator(json.loads(self.terraform("output", "-raw", "operator_policy"))))

    @property
    def folder(self) -> Path:
        return self.cloud.folder / self.name

    def resource(self, name: str) -> str:
        return f"farebox_{self.name}_{name}"

    def terraform(self, verb: str, *arguments: str, status: int = 0) -> str:
        command = ["terraform", *verb.split(), "-no-color", *arguments]
        PROVIDERS.mkdir(parents=True, exist_ok=True)
        # Without a lock file, Terraform would ignore its cache and download the provider for every stack.
        cache = {"TF_PLUGIN_CACHE_DIR": str(PROVIDERS), "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE": "true"}
        return run_command(command, self.folder / "terraform/example", self.cloud.environment() | cache, status).stdout

    def apply(self) -> None:
        apply = partial(self.terraform, "apply", "-auto-approve", "-parallelism=30")
        try:
            apply()
        except AssertionError as failure:
            # ministack ignores CreateSchedule's client token, so a call that the provider repeats meets its own work.
            if "CreateSchedule" not in str(failure) or "ConflictException" not in str(failure):
                raise
            scheduler = self.cloud.client("scheduler")
            for schedule in scheduler.list_schedules(NamePrefix=self.resource(""))["Schedules"]:
                scheduler.delete_schedule(Name=schedule["Name"])
            apply()

    def user(self, policy: str) -> dict[str, str]:
        """The environment of a new IAM user who has this policy alone."""
        iam, name = self.cloud.client("iam"), secrets.token_hex(8)
        iam.create_user(UserName=name)
        iam.put_user_policy(UserName=name, PolicyName="only", PolicyDocument=policy)
        key = iam.create_access_key(UserName=name)["AccessKey"]
        credentials = {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}
        return self.cloud.environment() | credentials

    def farebox(self, *arguments: str | Path, status: int = 0) -> list[Json]:
        """Runs `farebox --stack` with no more rights than the module's operator policy."""
        command = [self.programs.farebox, "--stack", self.name, "--json", *arguments]
        output = run_command(command, self.folder, self.operator, status).stdout
        return [json.loads(line) for line in output.splitlines()]

    def configure(self, settings: str) -> None:
        (self.folder / "settings.toml").write_text(settings)
        self.farebox("config", "apply", "settings.toml")

    def charges(self, prefix: str) -> dict[str, int]:
        return self.column("charges", "rentalId", "amount", prefix)

    def ride_counts(self, prefix: str) -> dict[str, int]:
        return self.column("customers", "customerId", "rides", prefix)

    def column(self, command: str, key: str, value: str, prefix: str) -> dict[str, int]:
        rows = self.farebox(command)
        return {row[key].removeprefix(prefix): row[value] for row in rows if row[key].startswith(prefix)}

    def quarantined(self, prefix: str) -> list[Json]:
        return [entry for entry in self.farebox("quarantine") if prefix in entry["text"]]

    def queue_url(self, queue: str) -> str:
        return str(self.cloud.client("sqs").get_queue_url(QueueName=self.resource(queue))["QueueUrl"])

    def queue_attribute(self, queue: str, name: str) -> str:
        answer = self.cloud.client("sqs").get_queue_attributes(QueueUrl=self.queue_url(queue), AttributeNames=[name])
        return str(answer["Attributes"][name])

    def send(self, queue: str, messages: Sequence[Json | str], group: str | None = None) -> None:
        sqs, url = self.cloud.client("sqs"), self.queue_url(queue)
        bodies = [message if isinstance(message, str) else json.dumps(message) for message in messages]
        for start in range(0, len(bodies), 10):
            entries = [{"Id": str(n), "MessageBody": body} for n, body in enumerate(bodies[start : start + 10])]
            if group:
                entries = [
                    e | {"MessageGroupId": group, "MessageDeduplicationId": secrets.token_hex()} for e in entries
                ]
            if failed := sqs.send_message_batch(QueueUrl=url, Entries=entries).get("Failed"):
                raise AssertionError(f"{queue} refused messages: {failed}")

    def publish(self, event: Json) -> None:
        """Puts an event on the bus, as another producer would."""
        entry = {"Source": event["source"], "DetailType": event["type"], "Detail": json.dumps(event)}
        answer = self.cloud.client("events").put_events(Entries=[entry | {"EventBusName": self.resource("events")}])
        if answer["FailedEntryCount"]:
            raise AssertionError(f"the bus refused the event: {answer}")

    def invoke(self, service: str, payload: Json) -> Json:
        answer = self.cloud.client("lambda").invoke(FunctionName=self.resource(service), Payload=json.dumps(payload))
        result: Json = json.load(answer["Payload"])
        if "FunctionError" in answer:
            raise AssertionError(f"{service} failed: {result}")
        return result

    def tick(self, service: str) -> None:
        """Calls a function as its schedule does, after making it forget that its work is not yet due."""
        dynamodb, table = self.cloud.client("dynamodb"), self.resource("operations")
        for item in dynamodb.get_paginator("scan").paginate(TableName=table).search("Items"):
            dynamodb.delete_item(TableName=table, Key={"pk": item["pk"], "sk": item["sk"]})
        schedule = self.cloud.client("scheduler").get_schedule(Name=self.resource(service))
        self.invoke(service, json.loads(schedule["Target"]["Input"]))

    def logs(self, service: str) -> list[Json]:
        pages = self.cloud.client("logs").get_paginator("filter_log_events")
        lines = pages.paginate(logGroupName=f"/aws/lambda/{self.resource(service)}").search("events[].message")
        return [json.loads(line) for line in lines if line.startswith("{")]

    def wait_until_idle(self, seconds: float = 90) -> None:
        """Waits until no queue of the stack holds a message, be it waiting or under way."""
        sqs = self.cloud.client("sqs")
        urls = sqs.list_queues(QueueNamePrefix=self.resource(""))["QueueUrls"]
        counts = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]

        def busy() -> list[str]:
            # Twice, because a message can move to a queue that has just been looked at.
            answers = [(url, sqs.get_queue_attributes(QueueUrl=url, AttributeNames=counts)) for url in urls * 2]
            return [url for url, answer in answers if any(int(answer["Attributes"][count]) for count in counts)]

        eventually("queues with messages", busy, [], seconds)

    @contextmanager
    def subscriber(self, *kinds: str) -> Iterator[Callable[[], list[Json]]]:
        """Another team's rule and queue. The function gives all events that have arrived so far."""
        sqs, events, name = self.cloud.client("sqs"), self.cloud.client("events"), f"subscriber-{secrets.token_hex(4)}"
        url = sqs.create_queue(QueueName=name)["QueueUrl"]
        arn = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
        grant = {"Effect": "Allow", "Principal": {"Service": "events.amazonaws.com"}, "Action": "sqs:SendMessage"}
        policy = {"Version": "2012-10-17", "Statement": [grant | {"Resource": arn}]}
        sqs.set_queue_attributes(QueueUrl=url, Attributes={"Policy": json.dumps(policy)})
        bus = {"EventBusName": self.resource("events")}
        events.put_rule(Name=name, EventPattern=json.dumps({"detail-type": kinds}), **bus)
        events.put_targets(Rule=name, Targets=[{"Id": "queue", "Arn": arn}], **bus)
        arrived: list[Json] = []

        def receive() -> list[Json]:
            while messages := sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages"):
                arrived.extend(json.loads(message["Body"])["detail"] for message in messages)
                receipts = [{"Id": m["MessageId"], "ReceiptHandle": m["ReceiptHandle"]} for m in messages]
                sqs.delete_message_batch(QueueUrl=url, Entries=receipts)
            return arrived

        try:
            yield receive
        finally:
            events.remove_targets(Rule=name, Ids=["queue"], **bus)
            events.delete_rule(Name=name, **bus)
            sqs.delete_queue(QueueUrl=url)
