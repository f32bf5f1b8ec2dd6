"""What only a browser enforces: the content security policy, and the Origin and Referer that it sends."""

from feedback.models import Role
from knowledgesite.accounts.invitations import invite
from knowledgesite.accounts.links import create_link
from knowledgesite.accounts.models import User


def test_an_invitation_is_accepted_through_github_without_javascript(live_server, new_page, oauth, owner, app):
    page = new_page(java_script_enabled=False)
    page.goto(live_server.url + invite(owner, "a colleague", Role.MAINTAINER, [app]))
    page.get_by_role("button", name="Sign in with GitHub").click()
    page.get_by_role("button", name="Accept as contributor").click()
    page.wait_for_url(f"{live_server.url}/")
    assert app.allows(User.objects.get(username="contributor"), Role.MAINTAINER)


def test_a_sign_in_link_passes_the_csrf_check_and_is_in_no_referer(live_server, new_page, owner):
    page, referers, link = new_page(), [], create_link(owner)
    page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    page.goto(live_server.url + link)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{live_server.url}/accounts/password/")
    assert any(referers)
    assert not [referer for referer in referers if link in referer]
