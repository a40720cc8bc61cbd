"""Tell people what changed in a project's run, through any service that Apprise can reach."""

from sparkdq.integrations.alerts.delivery import require_address
from sparkdq.integrations.alerts.notifying import Recipient, notify

__all__ = ["Recipient", "notify", "require_address"]
