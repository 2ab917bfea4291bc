"""The API's photos: diagnose an upload, look at findings, and correct them."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.datastructures import UploadFile

from farm.clock import Clock
from gateway.config import Config
from gateway.views import photos
from gateway.views.photos import Photo
from gateway.views.uploads import Diagnosed, Uploads, crop_of
from gateway.views.visit import Before, FindingId, Language, visiting

# The form is read by hand, so that an upload can be turned away before it is received.
_FILE = {
    "type": "object",
    "required": ["photo"],
    "properties": {"photo": {"type": "string", "format": "binary"}},
}
UPLOAD: dict[str, Any] = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILE}}}
}
# Not as a response class's media type, which OpenAPI would give to the refusals too.
JPEG = "image/jpeg"
PICTURE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {JPEG: {}}}}}


def add_routes(router: APIRouter, config: Config, uploads: Uploads, clock: Clock) -> None:
    @router.post("/diagnose", openapi_extra=UPLOAD)
    async def diagnose(
        request: Request,
        crop: str | None = None,
        field: str | None = None,
        explain: bool = False,
        lang: Language = "en",
    ) -> Diagnosed:
        """With `field`, the finding counts towards that field's alerts."""
        crop = crop_of(config, crop, field)
        async with uploads.form(request, most=1) as form:
            if not isinstance(photo := form.get("photo"), UploadFile):
                raise HTTPException(422, "send the file in the form field `photo`: curl -F photo=@leaf.jpg")
            return await uploads.diagnose(photo, crop, field, lang, explain)

    @router.get("/findings")
    def findings(
        field: str | None = None,
        before: Before = None,
        count: Annotated[int, Query(ge=1, le=1000)] = 50,
        lang: Language = "en",
    ) -> list[Photo]:
        """Newest first."""
        with visiting(config, lang, clock()) as visit:
            return photos.photos_view(visit, field, before, count)

    @router.get("/findings/{id}")
    def finding(id: FindingId, lang: Language = "en") -> Photo:
        with visiting(config, lang, clock()) as visit:
            return photos.photo_view(visit, id)

    @router.get("/findings/{id}/photo", **PICTURE)
    def photo(id: FindingId, small: bool = False) -> Response:
        with visiting(config, "en", clock()) as visit:
            path = photos.kept_photo(visit, id)
        return Response(photos.thumbnail(path) if small else path.read_bytes(), media_type=JPEG)

    @router.get("/findings/{id}/heat-map", **PICTURE)
    def heat_map(id: FindingId) -> Response:
        """The photo, coloured where the model sees its answer."""
        with visiting(config, "en", clock()) as visit:
            return Response(photos.heat_map(visit, uploads.examiner, id), media_type=JPEG)

    @router.put("/findings/{id}/label")
    def label(
        id: FindingId, disease: Annotated[str, Query(pattern=r"^\w[\w -]{0,59}$")], new: bool = False
    ) -> Photo:
        """Say what a photo really shows. It overrules the model, and `train photos` learns from it."""
        with visiting(config, "en", clock()) as visit:
            return photos.relabel(visit, id, disease, new)
