from margent_daemon.gateway import servers, tools
from margent_daemon.runtime.area import Area
from margent_protocol.operations import gateway as ops

AREA = Area(
    handlers={
        ops.GatewayAdd: servers.add,
        ops.GatewayRemove: servers.remove,
        ops.GatewayList: servers.list_,
        ops.GatewayOrigin: servers.origin,
        ops.GatewayTools: tools.tools,
        ops.GatewayCall: tools.call_,
    }
)
