"""Who may call each service. A row is the roles that may, and the arguments after the context.

An argument that is a function is called with the scene. Every function under npi.services that takes a
`context` must be in one of the three tables.
"""

from datetime import date
from pathlib import Path

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.formats.units import UnitEdit
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.services.admin import audit, backup
from npi.services.auth import account_store, accounts, invitations, oidc, roles, sessions, tokens
from npi.services.bugs import edits as bug_edits
from npi.services.bugs import imports as bug_imports
from npi.services.bugs import views as bug_views
from npi.services.decisions import (
    approvals,
    confirmations,
    delegations,
    evidence,
    exits,
    inbox,
    restating,
    vetoes,
    waivers,
)
from npi.services.deliveries import imports as delivery_imports
from npi.services.deliveries import updates as delivery_updates
from npi.services.deliveries import views as delivery_views
from npi.services.evidence import ingest, overview, previews, raw, sync
from npi.services.figures import catalog, stored, verdicts
from npi.services.imports import exports, loading, merging, uploads
from npi.services.journal.accounts import account_between, account_since_date
from npi.services.journal.steps import extend_journal, journal_steps
from npi.services.notifications import job, recipients, sending
from npi.services.notifications.channels import Channels
from npi.services.plans import (
    baselines,
    checks,
    program_edits,
    revision_history,
    revisions,
    scenarios,
    task_edits,
)
from npi.services.plans.editor import session as editor_session
from npi.services.plans.editor.drafts import Draft
from npi.services.registers import actions, risks, sheets
from npi.services.reviews import diffs, ledger, packs, playbook, trends
from npi.services.state import access, snapshots, staleness, transaction
from npi.services.trackers import filing
from npi.services.units import changes as unit_changes
from npi.services.units import views as unit_views
from npi.services.week import answers as week_answers
from npi.services.week import mail as week_mail
from npi.services.week import requests as week_requests
from npi.services.week import work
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
    SUPPLIER,
    TASK_EDITORS,
    TPM,
    VIEWERS,
)
from tests.formats.evidence.samples import health_check, otlp_logs, protobuf
from tests.support.people import reading_of, result_line

P = "atlas"
EDITS = [TaskEdit(id="burnin", fields={"estimate": "7d"})]
PLAN = uploads.Upload(InputFile.of_bytes("lab.csv", b"id,name,duration\n1,Rack,2\n"))
REVISED = PROGRAM.replace("Confidential platform", "Renamed")
NEW = {"id": "new", "start": "2027-03-01", "tpms": ["tpm"]}
NEW_PROGRAM = reading_of(PROGRAM.replace("id: atlas", "id: new")).program
CREATORS = TPM | ADMINISTRATORS
"""Of a program that names `tpm` as its TPM."""

BY_ROLE = {
    approvals.approve: (DECIDERS, P, "dvt", "ads"),
    audit.audit: (VIEWERS, P),
    backup.back_up: (OPERATOR, Path("backup.gz")),
    bug_edits.edit_bug: (AXIS_OWNERS | {"other-owner"}, P, "HW-1", bug_edits.BugEdit(owner="tpm"), "Mine"),
    bug_edits.settle_bugs: (TPM, P, ["HW-1"], "Deleted"),
    bug_imports.import_bugs: (
        AXIS_OWNERS | {"other-owner"},
        P,
        InputFile.of_bytes("b.csv", b"id,severity,status\nHW-2,P3,Open\n"),
    ),
    bug_views.list_bugs: (VIEWERS, P),
    baselines.baseline_snapshot: (VIEWERS, P, lambda scene: scene.baseline),
    baselines.buffer_account: (VIEWERS, lambda scene: scene.status, lambda scene: scene.baseline),
    baselines.set_baseline: (TPM, P, LATER, "Replanned"),
    approvals.close_condition: (DECIDERS, P, lambda scene: scene.condition, "Done"),
    delegations.delegate: (SIGNER, P, "ads", "member", ["pvt"], LATER),
    account_between: (VIEWERS, lambda scene: scene.status, lambda scene: scene.status, "dvt"),
    account_since_date: (VIEWERS, lambda scene: scene.status, "dvt", LATER),
    extend_journal: (VIEWERS, P),
    journal_steps: (VIEWERS, P),
    delivery_imports.import_deliveries: (AXIS_OWNERS, P, InputFile.of_bytes("d.csv", b"id,qty\ntrays,9\n")),
    delivery_updates.promise: (AXIS_OWNERS | SUPPLIER, P, "trays", date(2027, 3, 12), "Late glue"),
    delivery_updates.receive: (AXIS_OWNERS, P, "trays", 3),
    delivery_views.list_deliveries: (VIEWERS | SUPPLIER, P),
    diffs.compare: (VIEWERS, P),
    diffs.compare_snapshot: (VIEWERS, lambda scene: scene.status, "dvt", None),
    diffs.past_week: (VIEWERS, P),
    diffs.past_week_of: (VIEWERS, lambda scene: scene.status),
    evidence.attest: (AXIS_OWNERS, P, "documented", "https://docs.example/1"),
    evidence.carry_forward: (STEWARDS, P, "soaked", "Unrelated change"),
    evidence.request_withdrawal: (REPORTERS, P, 1, "Wrong cluster"),
    exits.exit_gate: (TPM, P, "dvt"),
    exits.reopen: (TPM, P, "por", "Too early"),
    exports.export_program: (VIEWERS, P, ".csv"),
    ledger.ledger: (VIEWERS, P),
    ingest.add_evidence: (REPORTERS | OPERATOR, P, InputFile.of_bytes("r.jsonl", result_line()), Supplied()),
    ingest.add_otlp: (REPORTERS | OPERATOR, P, protobuf(otlp_logs(health_check())), "logs", False),
    ingest.ingest: (REPORTERS | OPERATOR, P, "results.jsonl", [], None),
    staleness.record_stale_approvals: (VIEWERS, P),
    loading.load: (TPM, lambda _: reading_of(REVISED)),
    loading.load_file: (TPM, uploads.Upload(InputFile.of_bytes("atlas.yaml", REVISED.encode()))),
    merging.apply_import: (TPM, P, PLAN),
    merging.preview_import: (TPM, P, PLAN),
    overview.batches: (VIEWERS, P),
    overview.criterion_nodes: (VIEWERS, P, "clean"),
    overview.criterion_trend: (VIEWERS, P, "clean"),
    overview.names: (VIEWERS, P),
    previews.preview_files: (VIEWERS, P, []),
    checks.checks_of: (VIEWERS, lambda scene: scene.status),
    playbook.playbook: (VIEWERS, P),
    playbook.playbook_of: (VIEWERS, lambda scene: scene.status),
    program_edits.copy_program: (CREATORS, P, NEW),
    program_edits.edit_program: (TPM, P, 2, {"name": "Renamed"}),
    program_edits.start_program: (CREATORS, NEW),
    raw.criterion_records: (VIEWERS, P, "clean"),
    filing.bug_links: (VIEWERS, P, "clean"),
    raw.node_records: (VIEWERS, P, "n01"),
    transaction.write_program: (VIEWERS, P),
    transaction.read_program: (VIEWERS, P),
    confirmations.confirm: (STEWARDS - {"axis-owner"}, P, lambda scene: scene.waiver),
    confirmations.reject: (STEWARDS, P, lambda scene: scene.waiver, "No"),
    confirmations.revoke: (DECIDERS, P, lambda scene: scene.delegation, "Back"),
    packs.draft_pack: (VIEWERS, P, "dvt"),
    packs.freeze_review: (TPM, P, "dvt"),
    packs.frozen_pack: (VIEWERS, P, 1),
    packs.list_reviews: (VIEWERS, P),
    revisions.create_program: (CREATORS, NEW_PROGRAM),
    revisions.creating: (CREATORS, NEW_PROGRAM, "Started"),
    scenarios.adopt_scenario: (TPM, P, "Late"),
    scenarios.compare_scenarios: (VIEWERS, P),
    scenarios.list_scenarios: (VIEWERS, P),
    scenarios.remove_scenario: (TPM, P, "Late"),
    scenarios.save_scenario: (VIEWERS, P, "Mine", SCENARIO),
    snapshots.current_snapshot: (VIEWERS, P),
    snapshots.load_snapshot: (VIEWERS, P),
    sync.source_health: (VIEWERS, P),
    sync.sync: (REPORTERS | OPERATOR, P),
    task_edits.edit_tasks: (TASK_EDITORS, P, 2, EDITS),
    task_edits.revision_changes: (VIEWERS, P, 2),
    editor_session.edit_draft: (VIEWERS, P),
    editor_session.save_draft: (TASK_EDITORS, P, Draft(revision=2, edits=EDITS)),
    task_edits.undo_task_edits: (TASK_EDITORS, P, 2),
    trends.trend: (VIEWERS, lambda scene: scene.status),
    unit_changes.edit_units: (AXIS_OWNERS | {"other-owner"}, P, [UnitEdit(serial="SN-1", node="n01")]),
    unit_changes.import_units: (
        AXIS_OWNERS | {"other-owner"},
        P,
        InputFile.of_bytes("u.csv", b"serial\nSN-1\n"),
    ),
    unit_views.failure_pareto: (VIEWERS, P, "dvt"),
    unit_views.first_pass_by_config: (VIEWERS, P, "clean"),
    unit_views.fleet_of: (VIEWERS, P),
    unit_views.unit_records: (VIEWERS, P, "SN-1"),
    unit_views.list_units: (VIEWERS, P),
    uploads.sheet_of: (TPM, P, PLAN),
    uploads.read_upload: (TPM, P, PLAN),
    revision_history.list_revisions: (VIEWERS, P),
    revision_history.stored_revision: (VIEWERS, P),
    delegations.delegate_warning: (VIEWERS, P, "deputy"),
    restating.restate: (DECIDERS, P, "veto:ads:pvt", Duration(3)),
    vetoes.lift: (SIGNER, P, "pvt", "ads", "Fixed"),
    vetoes.veto: (DECIDERS, P, "dvt", "ads", "Slow"),
    inbox.groups_of: (VIEWERS, P, "dvt"),
    inbox.waiting_for: (VIEWERS, P),
    waivers.request_waiver: (STEWARDS, P, "soaked", "No rack", LATER),
    # Risks and actions. `member` owns one of each.
    risks.list_risks: (VIEWERS, P),
    risks.edit_risks: (TPM | {"member"}, P, 2, [risks.RiskEdit(id="respin", fields={"impact": "9d"})]),
    sheets.import_risks: (TPM, P, InputFile.of_bytes("r.csv", b"id,probability,impact,task\nr,5%,1d,burnin")),
    actions.list_actions: (VIEWERS, P),
    actions.raise_action: (TPM, P, "Book the lab", "member", LATER),
    actions.change_action: (TPM | {"member"}, P, 1, "Half done"),
    actions.close_action: (TPM | {"member"}, P, 1, "Sent"),
    sheets.import_actions: (TPM, P, InputFile.of_bytes("a.csv", b"action,owner\nBook the lab,member")),
    # The week.
    week_answers.answer_work: (
        AXIS_OWNERS | SUPPLIER,
        P,
        week_answers.Answer("delivery", "trays", "on_plan"),
    ),
    week_answers.report_axis: (AXIS_OWNERS, P, "hardware", "green", "All is well."),
    week_mail.draft_mail: (VIEWERS, P),
    week_mail.send_weekly_mail: (TPM, P, "Week 10", "All is well.", ["viewer"]),
    week_requests.list_owners: (VIEWERS, P),
    week_requests.request_updates: (TPM, P),
    work.work_in: (VIEWERS, P),
    # The worker and its figures.
    catalog.move_figure: (VIEWERS, lambda scene: scene.status, "dvt"),
    catalog.results_figure: (VIEWERS, lambda scene: scene.status),
    catalog.week_figure: (VIEWERS, lambda scene: scene.status),
    stored.program_changes: (OPERATOR,),
    stored.read_figure: (VIEWERS, lambda scene: scene.status, catalog.POLES, False),
    stored.refresh_figure: (OPERATOR, P, catalog.POLES),
    sync.due_sources: (OPERATOR,),
    sync.sync_if_due: (OPERATOR, P, "logs"),
    verdicts.page_snapshot: (VIEWERS, P, True),
    verdicts.refresh_verdicts: (OPERATOR, P),
    # Notifications.
    job.queue_news: (OPERATOR, Channels(), P),
    job.notify: (OPERATOR, Channels()),
    job.notify_if_set_up: (OPERATOR,),
    job.send_if_set_up: (OPERATOR,),
    sending.send_due: (OPERATOR, Channels()),
    sending.unsent: (OPERATOR,),
    sending.send_test: (OPERATOR, Channels(), P),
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
    transaction.visible_programs: "refuses nobody: test_a_program_is_listed_only_to_people_with_a_role",
    access.roles_held: "refuses nobody, and tells only of the caller: test_menu.py",
    access.supplied_programs: "refuses nobody: test_suppliers.py",
    access.is_only_a_supplier: "refuses nobody: test_suppliers.py",
    work.my_work: "refuses nobody: test_a_list_of_work_holds_only_the_callers_own",
    work.work_without_role: "the same",
    # These go by a secret, whoever calls. tests/services/identity and tests/api try wrong ones.
    invitations.accept_invitation: "a link",
    invitations.invited_name: "a link",
    oidc.sign_in_with_oidc: "an ID token",
    sessions.change_password: "a password",
    sessions.session_caller: "a session",
    sessions.sign_in: "a password",
    sessions.sign_out: "a session",
    tokens.token_caller: "a token",
}

PARTS_OF_SERVICES = {
    account_store.write_accounts,
    invitations.claim_account,
    transaction.cached_audience,
    transaction.open_intact_program,
    access.open_as_supplier,
    transaction.open_program,
    transaction.program_if_visible,
    roles.roles_by_name,
    recipients.mail_channels,
    sending.any_due,
    sending.deliver,
    access.open_without_role,
    work.work_by_person,
    stored.parse_figure,
}
"""No front end may use one."""
