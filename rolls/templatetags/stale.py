"""The template side of `rolls.stale`."""

from django import template
from django.utils.safestring import SafeString

from rolls import stale

register = template.Library()


@register.simple_tag(takes_context=True)
def shown(context: template.RequestContext, **stored: object) -> SafeString:
    """Marks a form with the texts that it shows, as in `{% shown label=entry.label %}`. Its view checks them."""
    return stale.mark(context.request, stale.texts(**stored))
