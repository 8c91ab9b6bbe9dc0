"""The home page, and the health check."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from rolls.campaigns import callers, invitations
from rolls.campaigns.models import GUESTS, Campaign
from rolls.log import links, queries


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {
        "campaigns": Campaign.objects.run_by(request.user).with_roll_count().select_related("current_session"),
        "has_owner": invitations.owner_exists(),
        "guest_url": callers.serves_guests(request) and f"{settings.BASE_URL}/mcp",
    }
    if request.user.is_superuser:
        caller = callers.for_user(request.user, GUESTS)
        rolls, _ = queries.page(caller, queries.Filter(), 5)
        context["guest_rolls"] = links.present_all(rolls, caller, in_a_list=True)
    return render(request, "home.html", context)


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    Campaign.objects.exists()
    return JsonResponse({"status": "ok"})
