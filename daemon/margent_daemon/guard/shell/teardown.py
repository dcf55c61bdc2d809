"""Rules that a program's subcommand and options decide, as one table."""
# ruff: noqa: E501

import functools
import re
from typing import NamedTuple

from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import UNKNOWN, Invocation


class _Row(NamedTuple):
    programs: str
    words: str = ""  # a regular expression for the first operands; options may stand between them
    needs: str = ""  # one of these options
    unless: str = ""


_DOCKER = "docker podman nerdctl"
_KUBECTL = "kubectl oc k"
_TERRAFORM = "terraform tofu terragrunt"
_GROUPS = r"([a-z][\w-]* ){0,4}"
_MANY = rf"(\S+ ){{0,3}}{UNKNOWN}…\*?"  # a substitution's output, or what xargs adds
_TABLE = {
    "container-teardown": [
        _Row(_DOCKER, "volume (rm|remove|prune)|system (prune|reset)|(stack|service|secret|machine) rm"),
        _Row(_DOCKER, "image prune", "-a --all"),
        _Row(_DOCKER, f"container prune|((container|image|network) )?rmi? {_MANY}"),
        _Row(_DOCKER, "(container )?rmi?", "-v --volumes -a --all"),
        _Row(_DOCKER, "compose (down|rm)", "-v --volumes --rmi"),
        _Row(_DOCKER, "swarm leave", "-f --force"),
        _Row("docker-compose podman-compose sail", "down|rm", "-v --volumes --rmi"),
        _Row("vagrant virsh lxc incus multipass colima", "destroy|undefine|delete"),
    ],
    "cluster-teardown": [
        _Row(_KUBECTL, r"delete(?!\s(pods?|po|jobs?)[\s/])|drain"),
        _Row(_KUBECTL, "delete", "--all -A --all-namespaces --force -l --selector"),
        _Row(_KUBECTL, f"delete {_MANY}"),
        _Row(_KUBECTL, "replace|apply", "--force --prune"),
        _Row(_KUBECTL, r"scale( \S+){0,2} --replicas(=|\s)0"),
        _Row("helm helmfile istioctl flux", "uninstall|delete|del|un|destroy"),
        _Row("kind minikube k3d eksctl kops argocd velero", r"(\w+ )?delete"),
        _Row("kubeadm talosctl", "reset"),
        _Row("nomad", "(job )?stop", "-p --purge"),
    ],
    "infrastructure-teardown": [
        _Row(_TERRAFORM, r"(run-all |run )?(destroy|apply(\s\S+)*?\s--?(destroy|auto-approve(=true)?))|state (rm|push)|workspace delete|force-unlock"),
        _Row("pulumi", "destroy|down|stack rm|state delete"),
        _Row("pulumi", "up", "-y --yes --skip-preview"),
        _Row("cdk aws-cdk cdktf sam serverless sls sst amplify copilot azd", "(app )?(destroy|delete|remove|down)"),
    ],
    "cloud-delete": [
        _Row("aws", r"s3 (rm|rb)|\S+ (batch-)?(delete|terminate|purge|deregister)-(?!message|tags)\S+|kms schedule-key-deletion|organizations close-account"),
        _Row("aws", "s3 sync", "--delete"),
        _Row("gcloud az doctl hcloud oci linode-cli scw ibmcloud openstack", rf"(?!config\s|help\s|extension\s){_GROUPS}(delete(-batch)?|destroy|purge|rm|terminate)"),
        _Row("gsutil s3cmd mc bq", "rm|rb|del"),
        _Row("gsutil", "rsync", "-d"),
        _Row("rclone", "purge|delete|deletefile|sync", unless="-n"),
        _Row("gh glab", "(repo|release|secret|gist|issue|project|ssh-key|codespace) delete"),
        _Row("gh glab", r"api( \S+)? (-X\s?|--method[=\s])(?i:delete)"),
        _Row("heroku", r"(\w+:)?destroy|pg:reset"),
        _Row("fly flyctl railway wrangler supabase neonctl pscale turso vercel", rf"{_GROUPS}(destroy|delete)"),
        _Row("vercel", "(projects? |domains? |env )?(rm|remove)"),
        _Row("netlify firebase", r"\w+:(delete|remove)"),
        _Row("npm pnpm yarn", "unpublish"),
        _Row("restic rustic borg kopia", "(snapshot |repo-)?(forget|prune|delete)", unless="-n"),
        _Row("vault consul", "kv (metadata )?(delete|destroy)|secrets disable"),
    ],
    "database-reset": [
        _Row("dropdb dropuser pg_dropcluster pg_resetwal"),
        _Row("mysqladmin mariadb-admin", "drop"),
        _Row("pg_restore", needs="-c --clean"),
        _Row("mongorestore", needs="--drop"),
        _Row("prisma", "migrate reset"),
        _Row("prisma", "db push", "--force-reset --accept-data-loss"),
        _Row("rails rake", r"(\S+ ){0,3}db:(drop|reset|purge|truncate_all|schema:load|migrate:reset)(:all)?"),
        _Row("manage.py django-admin", r"flush|reset_db|migrate \S+ zero"),
        _Row("artisan", "migrate:(fresh|reset|refresh)|db:wipe"),
        _Row("alembic flask", "(db )?downgrade base", unless="--sql"),
        _Row("mix", r"ecto\.(drop|reset)"),
        _Row("supabase sqlx diesel dotnet", "(ef )?(db|database) (reset|drop)"),
        _Row("sequelize sequelize-cli typeorm console", "db:drop|db:migrate:undo:all|(doctrine:)?(schema|database):drop"),
        _Row("drizzle-kit", "push", "--force"),
        _Row("knex", "migrate:rollback", "--all"),
        _Row("flyway liquibase dbmate migrate", "clean|drop-?[aA]ll|drop"),
        _Row("goose", r"(\S+ ){0,2}(reset|down-to 0)"),
        _Row("atlas", "schema clean"),
        _Row("curl", r"(\S+ )?(-X\s?|--request[=\s])DELETE \S*/(_all|\*)"),
        _Row("npm pnpm yarn bun make just task turbo mise", r"(workspace \S+ )?(run )?(db|database|prisma|migrate)[:_-](reset|drop|wipe|fresh|nuke)(:\w+)?"),
        _Row("nx", r"(run )?\S+:db[:_-](reset|drop|wipe)"),
        _Row("wp", "db (reset|drop|clean)|site empty"),
        _Row("drush", "sql[:-]drop"),
        _Row("ddev lando", "delete|destroy"),
        _Row("etcdctl", "del", "--prefix --from-key"),
        _Row("kafka-topics kafka-topics.sh", needs="--delete"),
        _Row("rabbitmqctl", "(force_)?reset|purge_queue|delete_(queue|vhost)"),
    ],
    "disk-overwrite": [
        _Row("diskutil", "(?i:erase|zero|random|secureErase|partition|reformat)\\w*"),
        _Row("cryptsetup", "luksFormat|luksErase|erase"),
        _Row("nvme", "format|sanitize"),
        _Row("badblocks", needs="-w"),
        _Row("hdparm", needs="--security-erase --security-erase-enhanced"),
    ],
    "disk-change": [
        _Row("fdisk sfdisk gdisk cfdisk sgdisk", r"(\S+ ){0,2}/dev/\S+", unless="-l --list -p --print --dump"),
        _Row("parted", r"\S+ (mklabel|mktable|mkpart|rm|resizepart)"),
        _Row("lvremove vgremove pvremove lvreduce pvcreate", unless="-t --test"),
        _Row("zfs zpool", "destroy|rollback|labelclear", unless="-n"),
        _Row("btrfs diskutil tmutil", r"(\w+ )?delete\w*"),
        _Row("mdadm", needs="--zero-superblock --create --stop"),
    ],
    "system-change": [
        _Row("shutdown reboot halt poweroff userdel deluser groupdel killall5", unless="-c"),
        _Row("init telinit", "[016]"),
        _Row("systemctl", r"reboot|poweroff|halt|rescue|emergency|(stop|disable|mask) (sshd?|firewalld|ufw|networking|NetworkManager)(\.service)?"),
        _Row("crontab", needs="-r"),
        _Row("crontab", "-"),
        _Row("pkill killall", r"(-\w+ )?-u \S+$"),
        _Row("apt apt-get dnf yum", r"(purge|remove|erase) (\S+ ){0,8}(postgresql|mysql-server|mariadb-server|openssh-server|systemd|sudo|libc6|linux-image)\S*"),
        _Row("passwd", needs="-d -l --delete --lock"),
        _Row("iptables ip6tables", needs="-F --flush"),
        _Row("nft ufw csrutil", "flush|disable|reset"),
        _Row("setenforce", "0"),
        _Row("kill", r"(-\w+|--) (-1|1)$"),
        _Row("gpg", needs="--delete-secret-keys --delete-secret-key --delete-secret-and-public-key"),
        _Row("security", "delete-keychain"),
    ],
    "git-discard": [
        _Row("hg sl", "update|up|checkout|co|goto", "-C --clean"),
        _Row("hg sl svn fossil", "revert", unless="-n"),
    ],
    "git-clean": [
        _Row("hg sl", "purge|clean", unless="-p --print"),
        _Row("svn", "cleanup", "--remove-unversioned"),
    ],
    "git-rewrite": [_Row("bfg git-filter-repo", unless="--analyze")],
    "guard-off": [
        _Row("claude", r"plugins? (disable|uninstall|remove) margent\S*"),
        _Row("pip pip3 pipx uv", r"(tool |pip )?uninstall (\S+ ){0,8}margent"),
    ],
}  # fmt: skip
_BETWEEN_WORDS = r"(?: -\S*(?: [^-\s]\S*)?)*? "  # options, each with a value or without
_MOST_WORDS = 60


def _by_program() -> dict[str, list[tuple[str, _Row]]]:
    found: dict[str, list[tuple[str, _Row]]] = {}
    for rule, rows in _TABLE.items():
        for row in rows:
            for program in row.programs.split():
                found.setdefault(program, []).append((rule, row))
    return found


_ROWS = _by_program()
PROGRAMS = frozenset(_ROWS)


def judge(run: Invocation, report: Report) -> None:
    rows = _ROWS.get(run.program)
    if not rows:
        return
    given = run.arguments()
    if given.is_rehearsal or "-help" in run.words or run.words[-1] in ("help", "-h"):
        return
    said = "".join(f" {'_'.join(word.split()) or '_'}" for word in run.words[1:_MOST_WORDS])
    for rule, row in rows:
        has_options = (not row.needs or given.has(row.needs)) and not given.has(row.unless)
        if has_options and (not row.words or _pattern(row.words).match(said)):
            report.flag(rule, run)
    if run.program in _TERRAFORM.split() and "apply" in given.operands and run.stdin == "yes":
        report.flag("infrastructure-teardown", run)


@functools.cache
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(f" (?:{words})".replace(" ", _BETWEEN_WORDS) + r"(?!\S)")
