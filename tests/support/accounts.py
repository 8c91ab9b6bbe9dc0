from django.contrib.auth.models import User
from django.test import Client

PASSWORD = "a long walk to the inn"
NEW_PASSWORD = "quite another road home"


def signed_in(name, campaign=None, **flags):
    """A client that is signed in to a new account, which is its `user`."""
    client = Client()
    client.user = User.objects.create_user(name, password=PASSWORD, is_staff=True, **flags)
    client.user.campaigns.set([campaign] if campaign else [])
    client.force_login(client.user)
    return client
