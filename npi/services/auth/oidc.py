"""Signing in with an identity that an OpenID Connect provider has vouched for."""

from dataclasses import dataclass

from npi.services.auth.account_store import AccountStore, write_accounts
from npi.services.auth.invitations import claim_account
from npi.services.auth.permissions import Forbidden
from npi.services.auth.roles import roles_by_name, spellings
from npi.services.auth.sessions import open_session
from npi.services.state.context import Context
from npi.store import identity as stored
from npi.store.tables.identity import AccountRow

_ASK = "Ask for an invitation link, and choose single sign-on there."


@dataclass(frozen=True)
class OidcIdentity:
    issuer: str
    subject: str
    verified_email: str | None
    """The only claim that may stand for a name. At many providers people can edit the others."""


def sign_in_with_oidc(context: Context, identity: OidcIdentity, invitation: str | None = None) -> str:
    """The new session's secret. An identity is tied to one account, by a link or by its verified address."""
    with write_accounts(context) as accounts:
        tied = stored.account_of_identity(accounts.session, identity.issuer, identity.subject)
        if tied and not invitation:
            return open_session(accounts, tied)
        if invitation:
            account = claim_account(context, accounts, invitation, identity.verified_email or "")
        else:
            account = _account_for_email(context, accounts, identity.verified_email)
        if tied and tied.name != account.name:
            raise Forbidden(f"You already sign in as {tied.name}. One person has one account.")
        account.issuer, account.subject = identity.issuer, identity.subject
        accounts.log("joined by single sign-on", by=account.name)
        return open_session(accounts, account)


def _account_for_email(context: Context, accounts: AccountStore, email: str | None) -> AccountRow:
    if email is None or "@" not in email:
        raise Forbidden(f"Your provider does not vouch for your e-mail address. {_ASK}")
    account = stored.find_account(accounts.session, email)
    names = [account.name] if account else spellings(email, roles_by_name(context, accounts.session))
    # Full case folding would let one address pass for another, such as "straße" for "strasse".
    if not (names and email.isascii() and names[0].lower() == email.lower()):
        raise Forbidden(f"No program names {email}. {_ASK}")
    if account and account.joined:
        raise Forbidden(f"The account {account.name} signs in another way. {_ASK}")
    stored.remove_invitations(accounts.session, names[0])
    return account or accounts.add(names[0])
