from margent_daemon.runtime.area import Area, Handlers


def _handlers() -> Handlers:
    from margent_daemon.gateway import servers, tools
    from margent_protocol.operations import gateway as ops

    return {
        ops.GatewayAdd: servers.add,
        ops.GatewayRemove: servers.remove,
        ops.GatewayList: servers.list_,
        ops.GatewayOrigin: servers.origin,
        ops.GatewayTools: tools.tools,
        ops.GatewayCall: tools.call_,
    }


AREA = Area(handlers=_handlers)
