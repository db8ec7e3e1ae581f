"""Who may call each service. A row is the roles that may, and the arguments after the context.

An argument that is a function is called with the scene. Every function under npi.services that takes a
`context` must be in one of the three tables.
"""

from pathlib import Path

from npi.formats.evidence import Supplied
from npi.formats.source import Source
from npi.model.edits import TaskEdit
from npi.services import (
    approving,
    audit,
    backup,
    baselines,
    conditions,
    delegates,
    diffs,
    evidence_acts,
    exits,
    exports,
    history,
    ingest,
    loading,
    plan_checks,
    playbook,
    program_edits,
    records,
    requests,
    reviews,
    revisions,
    scenarios,
    status,
    syncing,
    task_activity,
    task_edits,
    trends,
    versions,
    vetoes,
    waiting,
    waivers,
)
from npi.services.evidence import overview, raw
from npi.services.identity import accounts, book, invitations, outside, roles, sessions, tokens
from npi.services.imports import merging, uploads
from npi.services.notifications import queueing, rounds, sending, trial
from npi.services.notifications.channels import Channels
from tests.access.scene import (
    ADMINISTRATORS,
    AXIS_OWNERS,
    DECIDERS,
    LATER,
    OPERATOR,
    PROGRAM,
    REPORTERS,
    SCENARIO,
    SIGNED_IN,
    SIGNER,
    STEWARDS,
    TASK_EDITORS,
    TPM,
    VIEWERS,
)
from tests.formats.evidence.samples import health_check, otlp_logs, protobuf
from tests.support.people import reading_of, result_line

P = "atlas"
EDITS = [TaskEdit(id="burnin", fields={"estimate": "7d"})]
PLAN = uploads.Upload(Source.of_bytes("lab.csv", b"id,name,duration\n1,Rack,2\n"))
REVISED = PROGRAM.replace("Confidential platform", "Renamed")
NEW = {"id": "new", "start": "2027-03-01", "tpms": ["tpm"]}
NEW_PROGRAM = reading_of(PROGRAM.replace("id: atlas", "id: new")).program
CREATORS = TPM | ADMINISTRATORS
"""Of a program that names `tpm` as its TPM."""

BY_ROLE = {
    approving.approve: (DECIDERS, P, "dvt", "ads"),
    audit.audit: (VIEWERS, P),
    backup.back_up: (OPERATOR, Path("backup.gz")),
    baselines.baseline_status: (VIEWERS, P, lambda scene: scene.baseline),
    baselines.buffer_account: (VIEWERS, lambda scene: scene.status.assessment, lambda scene: scene.baseline),
    baselines.set_baseline: (TPM, P, LATER, "Replanned"),
    conditions.close_condition: (DECIDERS, P, lambda scene: scene.condition, "Done"),
    delegates.delegate: (SIGNER, P, "ads", "member", ["pvt"], LATER),
    diffs.compare: (VIEWERS, P),
    diffs.compare_status: (VIEWERS, lambda scene: scene.status, "dvt", None),
    diffs.past_week: (VIEWERS, P),
    diffs.past_week_of: (VIEWERS, lambda scene: scene.status),
    evidence_acts.attest: (AXIS_OWNERS, P, "documented", "https://docs.example/1"),
    evidence_acts.carry_forward: (STEWARDS, P, "soaked", "Unrelated change"),
    evidence_acts.request_withdrawal: (REPORTERS, P, 1, "Wrong cluster"),
    exits.exit_gate: (TPM, P, "dvt"),
    exits.reopen: (TPM, P, "por", "Too early"),
    exports.export_program: (VIEWERS, P, ".csv"),
    history.ledger: (VIEWERS, P),
    ingest.add_evidence: (REPORTERS | OPERATOR, P, Source.of_bytes("r.jsonl", result_line()), Supplied()),
    ingest.add_otlp: (REPORTERS | OPERATOR, P, protobuf(otlp_logs(health_check())), "logs", False),
    loading.load: (TPM, lambda _: reading_of(REVISED)),
    loading.load_file: (TPM, uploads.Upload(Source.of_bytes("atlas.yaml", REVISED.encode()))),
    merging.apply_import: (TPM, P, PLAN),
    merging.preview_import: (TPM, P, PLAN),
    overview.batches: (VIEWERS, P),
    overview.criterion_nodes: (VIEWERS, P, "clean"),
    overview.criterion_trend: (VIEWERS, P, "clean"),
    overview.names: (VIEWERS, P),
    plan_checks.checks_of: (VIEWERS, lambda scene: scene.status),
    playbook.playbook: (VIEWERS, P),
    playbook.playbook_of: (VIEWERS, lambda scene: scene.status),
    program_edits.copy_program: (CREATORS, P, NEW),
    program_edits.edit_program: (TPM, P, 2, {"name": "Renamed"}),
    program_edits.start_program: (CREATORS, NEW),
    raw.criterion_records: (VIEWERS, P, "clean"),
    raw.node_records: (VIEWERS, P, "n01"),
    records.changing: (VIEWERS, P),
    records.viewing: (VIEWERS, P),
    requests.confirm: (STEWARDS - {"axis-owner"}, P, lambda scene: scene.waiver),
    requests.reject: (STEWARDS, P, lambda scene: scene.waiver, "No"),
    requests.revoke: (DECIDERS, P, lambda scene: scene.delegation, "Back"),
    reviews.draft_pack: (VIEWERS, P, "dvt"),
    reviews.freeze_review: (TPM, P, "dvt"),
    reviews.frozen_pack: (VIEWERS, P, 1),
    reviews.list_reviews: (VIEWERS, P),
    revisions.create_program: (CREATORS, NEW_PROGRAM),
    revisions.creating: (CREATORS, NEW_PROGRAM, "Started"),
    scenarios.adopt_scenario: (TPM, P, "Late"),
    scenarios.compare_scenarios: (VIEWERS, P),
    scenarios.list_scenarios: (VIEWERS, P),
    scenarios.remove_scenario: (TPM, P, "Late"),
    scenarios.save_scenario: (VIEWERS, P, "Mine", SCENARIO),
    status.shared_status: (VIEWERS, P),
    status.status: (VIEWERS, P),
    syncing.source_health: (VIEWERS, P),
    syncing.sync: (REPORTERS | OPERATOR, P),
    task_activity.silent_owners: (VIEWERS, P),
    task_edits.edit_tasks: (TASK_EDITORS, P, 2, EDITS),
    task_edits.preview_edits: (TASK_EDITORS, P, 2, EDITS),
    task_edits.undo_task_edits: (TASK_EDITORS, P, 2),
    trends.trend: (VIEWERS, lambda scene: scene.status),
    uploads.columns_of: (TPM, P, PLAN),
    uploads.read_upload: (TPM, P, PLAN),
    versions.list_revisions: (VIEWERS, P),
    versions.stored_revision: (VIEWERS, P),
    vetoes.lift: (SIGNER, P, "pvt", "ads", "Fixed"),
    vetoes.veto: (DECIDERS, P, "dvt", "ads", "Slow"),
    waiting.groups_of: (VIEWERS, P, "dvt"),
    waiting.waiting_for: (VIEWERS, P),
    waivers.request_waiver: (STEWARDS, P, "soaked", "No rack", LATER),
    # Notifications.
    queueing.queue_news: (OPERATOR, Channels(), P),
    rounds.notify: (OPERATOR, Channels()),
    rounds.notify_if_set_up: (OPERATOR,),
    sending.send_due: (OPERATOR, Channels()),
    sending.unsent: (OPERATOR,),
    trial.send_test: (OPERATOR, Channels(), P),
    # People and tokens.
    accounts.account_history: (ADMINISTRATORS,),
    accounts.list_people: (ADMINISTRATORS,),
    accounts.set_administrator: (OPERATOR, "member", True),
    accounts.set_disabled: (ADMINISTRATORS, "member", True),
    invitations.first_administrator_link: (OPERATOR,),
    invitations.invite: (ADMINISTRATORS, "viewer"),
    tokens.create_token: (REPORTERS | OPERATOR, ["evidence"], P),
    tokens.list_tokens: (SIGNED_IN | OPERATOR,),
    tokens.revoke_token: (TPM | ADMINISTRATORS | {"member"}, lambda scene: scene.token),
}

TRIED_APART = {
    backup.restore: "needs an empty store: test_only_the_operator_restores",
    records.visible_programs: "refuses nobody: test_a_program_is_listed_only_to_people_with_a_role",
    # These go by a secret, whoever calls. tests/services/identity and tests/api try wrong ones.
    invitations.accept_invitation: "a link",
    invitations.invited_name: "a link",
    outside.sign_in_outside: "an ID token",
    sessions.change_password: "a password",
    sessions.session_caller: "a session",
    sessions.sign_in: "a password",
    sessions.sign_out: "a session",
    tokens.token_caller: "a token",
}

PARTS_OF_SERVICES = {
    book.changing_accounts,
    invitations.claim_account,
    records.open_records,
    records.program_if_visible,
    roles.roles_by_name,
    sending.deliver,
}
"""No front end may use one."""
