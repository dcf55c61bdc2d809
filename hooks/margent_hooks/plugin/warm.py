"""The plugin's hook in a built environment."""

from margent_client import claude_files
from margent_protocol import bare_os


def steps_aside() -> bool:
    """Whether the plugin yields to the hooks of `margent install`, as the host runs both."""
    if not claude_files.has_installed_hooks():
        return False
    import os

    data = os.environ["CLAUDE_PLUGIN_DATA"]
    os.makedirs(data, exist_ok=True)
    with open(os.path.join(data, "aside"), "wb"):
        return True


def main() -> None:
    try:
        if not steps_aside():
            from margent_hooks import hook

            hook.main()
    finally:
        bare_os._exit(0)
