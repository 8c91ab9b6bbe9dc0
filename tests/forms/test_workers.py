import re
from concurrent.futures import ThreadPoolExecutor

import httpx2

from tests.support.accounts import PASSWORD


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text))


def test_copies_of_a_form_that_reach_several_workers_together_make_one_account(install):
    with install.serve("--workers", "2") as served, ThreadPoolExecutor(6) as threads:
        url = served.url + re.search(r"/welcome/\S+", served.output)[0]
        page = httpx2.get(url)
        data = hidden_fields(page) | {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
        answers = list(threads.map(lambda _: httpx2.post(url, data=data, cookies=page.cookies, timeout=30), range(6)))
        assert {answer.status_code for answer in answers} == {302}
        assert len({answer.cookies["rollbook_session"] for answer in answers}) == 1
        assert "Sign out" in httpx2.get(served.url, cookies=answers[-1].cookies).text
