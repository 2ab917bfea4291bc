import re

import pytest

from farm.errors import BadInput
from gateway.daemon.health import Health, Problem

LAN = 'listen = "0.0.0.0"\n'
UPLOAD = "/api/diagnose?crop=rice"
NO_PHOTO = 422  # what an upload gets once it is let in
PAGES = [
    "/",
    "/fields/north",
    "/diagnose",
    "/photos",
    "/photos/1",
    "/sensors",
    "/alerts",
    "/replay",
    "/logout",
    "/whoami",
    "/absent",
]


def every_route(site):
    paths = site.app.openapi()["paths"]
    found = [(method, re.sub(r"{.*?}", "1", path)) for path in paths for method in paths[path]]
    assert ("post", "/api/diagnose") in found
    return found + [(method, path) for method in ("get", "post") for path in PAGES]


def test_this_machine_needs_no_credentials(site):
    site.start()
    for url in ("http://127.0.0.1:8080", "http://localhost:9000"):  # the second is an SSH tunnel's
        caller = site.caller(url=url)
        assert caller.get("/whoami").json()["user"] is None
        assert caller.post(UPLOAD).status_code == NO_PHOTO
        assert caller.post("/echo", data={"word": "hi"}, headers={"Origin": url}).json() == "hi"
    assert site.caller().get("/whoami", headers={"Host": "[::1]:8080"}).status_code == 200


def test_no_route_answers_another_site_or_another_name(site):
    caller = site.start().caller()
    foreign = [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:8123"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ]
    with caller:
        for method, path in every_route(site):
            assert caller.request(method, path, headers=foreign[0]).status_code == 403, path
            assert caller.request(method, path, headers=foreign[2]).status_code == 403, path
        for headers in foreign:
            assert caller.get("/healthz", headers=headers).status_code == 403, headers
            page = caller.get("/", headers=headers | {"Accept": "text/html"})
            assert (page.status_code, "Test Farm" in page.text) == (403, False)


def test_another_site_may_link_to_a_page_but_start_nothing(site):
    caller = site.start().caller(headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert caller.get("/whoami").status_code == 200
    assert caller.get("/whoami?replay=north").status_code == 403
    assert caller.post("/echo").status_code == 403
    assert caller.get("/api/findings/1/heat-map").status_code == 403
    assert caller.get("/whoami", headers={"Origin": "http://other.example"}).status_code == 403


def test_strangers_reach_no_route_and_no_detail(site):
    site.health = Health((Problem("ingest", "broker 10.0.0.7 is away", vital=True),))
    site.start(LAN, admin=True)
    public = ("/healthz", "/ecowitt/1", "/openapi.json")
    # Claiming to be this machine changes nothing.
    with site.phone(headers={"Host": "localhost", "X-Forwarded-For": "127.0.0.1"}) as phone:
        for method, path in every_route(site):
            assert path in public or phone.request(method, path).status_code == 401, path
        answer = phone.get("/healthz")
        assert (answer.status_code, answer.json()) == (503, {"ready": False})
        page = phone.get("/login").text
        assert "Test Farm" not in page
        assert "north" not in page
        assert "10.0.0.7" not in page
        site.log_in(phone)
        assert "10.0.0.7" in phone.get("/healthz").json()["trouble"]


def test_a_password_closes_this_machine_too_but_for_a_plain_diagnosis(site):
    caller = site.start(admin=True).caller()
    assert caller.get("/healthz").status_code == 200
    assert caller.post(UPLOAD).status_code == NO_PHOTO
    assert caller.post(UPLOAD + "&field=north").status_code == 401
    assert caller.get("/api/findings").status_code == 401
    site.users.unlink()
    assert caller.get("/api/findings").status_code == 401


def test_a_proxy_opens_nothing(site):
    assert site.start().caller().get("/whoami", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403
    with pytest.raises(BadInput, match="run `cropsentry password`"):
        site.start('url = "https://farm.example.org"')

    site.start('url = "https://Farm.example.org:443/"', admin=True)
    for host in ("farm.example.org", "127.0.0.1:8080"):  # proxies pass the name on, or put their own
        proxy = site.caller(headers={"Host": host, "Origin": "https://farm.example.org"})
        assert proxy.post(UPLOAD).status_code == 401
        assert "Secure" in site.log_in(proxy).headers["set-cookie"]
    assert site.caller().get("/login", headers={"Host": "other.example"}).status_code == 403


def test_a_token_opens_only_what_it_may(site):
    rights = {"cam": "upload", "prom": "monitor", "reader": "read", "writer": "write"}
    site.start(LAN + "".join(site.token(name, f'may = "{may}"') for name, may in rights.items()))
    requests = [
        ("POST", UPLOAD),
        ("GET", "/metrics"),
        ("GET", "/api/findings"),
        ("PUT", "/api/findings/1/label"),
        ("GET", "/whoami"),
    ]
    admitted = {
        name: [
            site.phone().request(*each, headers={"Authorization": f"Bearer {name * 4}"}).status_code
            not in (401, 403)
            for each in requests
        ]
        for name in [*rights, "wrong"]
    }
    assert admitted == {
        "cam": [True, False, False, False, False],
        "prom": [False, True, False, False, False],
        "reader": [False, True, True, False, False],
        "writer": [True, True, True, True, False],
        "wrong": [False] * 5,
    }


def test_a_camera_learns_nothing_of_the_farm(site):
    site.start(LAN + site.token("cam", 'fields = ["north"]'))
    with site.phone(headers={"Authorization": "bearer camcamcamcam"}) as camera:
        assert camera.get("/healthz").json() == {"ready": True}
        assert camera.post("/api/diagnose?field=north").status_code == NO_PHOTO
        refusals = [camera.post(f"/api/diagnose?field=north&field={name}") for name in ("south", "soutj")]
        assert [each.status_code for each in refusals] == [403, 403]
        assert refusals[0].text == refusals[1].text


def test_bodies_have_a_limit_whether_or_not_they_give_their_length(site):
    caller = site.start().caller(headers={"Content-Type": "application/x-www-form-urlencoded"})
    body = b"word=" + b"x" * 70_000
    assert "65536 bytes" in caller.post("/echo", content=body).json()["detail"]
    assert caller.post("/echo", content=iter([body])).status_code == 413
    assert "<h1>" in caller.post("/echo", content=body, headers={"Accept": "text/html"}).text
    assert caller.post("/fields/diagnose", content=body).status_code == 413
    assert caller.post(UPLOAD, content=body).status_code == NO_PHOTO
    assert caller.post(UPLOAD, headers={"Content-Length": str(10**8)}).status_code == 413


def test_every_answer_has_the_security_headers(site):
    phone = site.start(LAN, admin=True).phone()
    for path in ("/login", "/healthz", "/metrics", "/openapi.json"):
        headers = phone.get(path).headers
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


def test_a_store_that_cannot_be_written_is_named(site, db):
    db.execute("DROP TABLE records")
    answer = site.start().caller().post("/api/records", json={"field": "north", "kind": "sprayed"})
    assert (answer.status_code, "the store cannot be used" in answer.text) == (503, True)


def test_openapi_names_the_routes_and_the_token(site):
    document = site.start().caller().get("/openapi.json").json()
    assert {"/healthz", "/metrics", "/api/diagnose"} <= document["paths"].keys()
    assert document["components"]["securitySchemes"]["token"]["scheme"] == "bearer"


@pytest.mark.parametrize(
    ("web", "message"),
    [
        ('url = "https://example.org/farm"', "whole site"),
        ('cert_file = "absent.pem"', "cannot use cert_file"),
        ('users_file = "config.toml"', "line 1: this is no login"),
        ('tokens.a.token_file = "cam"\ntokens.b.token_file = "cam"', "the same token"),
        ('tokens.a = { token_file = "cam", fields = ["nort"] }', "did you mean 'north'"),
        ('[home_assistant]\nbroker = "home"', "there is no .mqtt.brokers.home"),
    ],
)
def test_a_mistake_in_the_config_is_named(site, web, message):
    site.token("cam")
    with pytest.raises(BadInput, match=message):
        site.start(web)
