from gateway.pages.rendering import environment
from gateway.pages.warming import FORGOTTEN_S, Warmer
from store.marks import set_mark
from tests.gateway.pages.valley import NOW


def test_the_pages_are_made_ready_at_a_start_only_where_they_are_read(farm, monkeypatch):
    def loaded_at_a_start():
        loaded = []
        with monkeypatch.context() as patch:
            patch.setattr(environment(), "get_template", loaded.append)
            Warmer(farm.config).job.run(farm.db, NOW)
        return loaded

    assert not loaded_at_a_start()
    farm.web.get("/")
    farm.app.state.warmer.job.run(farm.db, NOW)
    assert {"farm.html", "field.html"} < set(loaded_at_a_start())
    set_mark(farm.db, "clock", "running", FORGOTTEN_S + 1)
    assert not loaded_at_a_start()
