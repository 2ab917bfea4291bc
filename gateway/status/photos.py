"""How cameras stand, and what their photos have shown."""

from datetime import datetime, timedelta

from farm.clock import format_time
from farm.sightings import combine
from gateway.config import Config
from image_ingest.catalogue import why_no_model
from store import cameras, photos
from store.database import Database

STATUS_DAYS = 7


def camera_troubles(db: Database, config: Config, now: datetime) -> dict[str, str]:
    """Each camera of the config that no longer watches its field, and why."""
    known = cameras.list_cameras(db)
    troubles = {
        name: known[name].trouble(now, config.camera(name).silent_after)
        for name in config.camera_names()
        if name in known
    }
    return {name: trouble for name, trouble in troubles.items() if trouble}


def status_lines(db: Database, config: Config, now: datetime) -> list[str]:
    known, troubles = cameras.list_cameras(db), camera_troubles(db, config, now)
    lines = []
    for name in sorted({*known, *config.camera_names()}):
        camera = known.get(name)
        last = camera and camera.last_photo
        notes = [f"last photo {format_time(last.replace(microsecond=0))}" if last else "no photo yet"]
        if name in troubles:
            notes.append(f"DEAD: {troubles[name]}")
        elif camera and camera.fault:
            notes.append(camera.fault)
        notes += [f"{camera.dropped} dropped from a full queue"] if camera and camera.dropped else []
        notes += [] if config.fields_seen_by(name) else ["in no field"]
        lines.append(f"camera {name}: {'; '.join(notes)}")
    for name, field in config.fields.items():
        found = photos.findings(db, name, now - timedelta(days=STATUS_DAYS))
        why = why_no_model(field.crop, config.photos.recipes.get(field.crop, ()), config.state_dir)
        if (found or field.cameras) and why:
            lines.append(f"photos of {name}: kept for labelling, since {why}")
        elif sightings := combine(finding.diagnosis for finding in found):
            lines.append(f"photos of {name}, last {STATUS_DAYS} days: {', '.join(map(str, sightings))}")
        for disease, trend in photos.trends(db, name, now).items():
            if trend.direction != "unknown":
                change = f"from about {trend.earlier:.0f}% of the leaf to {trend.recent:.0f}%"
                lines.append(f"{disease.replace('_', ' ')} in {name}: {trend.direction}, {change}")
    if waiting := photos.queue_length(db):
        lines.append(f"photos waiting: {waiting}")
    return lines
