"""The environment variables that the published evaluator reads."""

import os

from msgspec.structs import replace

from privgauge.models import Connection

_KEY_VARIABLES = ("POLAR_API_KEY", "CSCS_SERVING_API", "ANonymous_SERVING_API")


def published_connection(connection: Connection) -> Connection:
    """Let POLAR_BASE_URL and POLAR_API_KEY serve the models that name no provider."""
    from_environment = os.environ.get("POLAR_BASE_URL", "").strip() or None
    return replace(
        connection,
        compatible_base_url=connection.compatible_base_url or from_environment,
        compatible_key_variables=connection.compatible_key_variables or _KEY_VARIABLES,
    )
