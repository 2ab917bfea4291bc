"""What to look for and what to do, beside a diagnosis."""

from alerts.languages import catalogue
from gateway.config import Config


def advice_for(disease: str | None, config: Config | None) -> dict[str, str | None]:
    """In the words of the alerts, the admin's own among them."""
    texts = (
        catalogue("en", config.alerts.locales, config.alerts.texts) if config else catalogue("en", None, {})
    )
    return {kind: texts.get(f"{kind}.{disease}") for kind in ("signs", "advice")}
