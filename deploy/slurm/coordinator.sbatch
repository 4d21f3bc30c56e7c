#!/usr/bin/env bash
# Runs the coordinator until no experiment is running. docs/guides/deploy.md has the recipe and the settings.
# Usage: sbatch coordinator.sbatch [SPEC [--set KEY=VALUE]...]
#
#SBATCH --job-name=brood-coordinator
#SBATCH --dependency=singleton
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --output=brood-coordinator-%j.log
#SBATCH --open-mode=append

# Not -e: Slurm signals every process of the job, so any command may fail, and the store must still be saved.
set -uo pipefail

shared=${BROOD_SHARED:-brood-shared}
backup=$shared/brood.db
save_every=${BROOD_SAVE_SECONDS:-300}
linger=${BROOD_LINGER_SECONDS:-60}
this_start=$SLURM_JOB_ID.${SLURM_RESTART_COUNT:-0}

say() { echo "$(date +%FT%T) $*" >&2; }

# Shows what a command says only if it fails.
quietly() {
  local said
  said=$("$@" 2>&1) || ! say "$said"
}

# The folder belongs to the latest start. An earlier one may still wake up, on a node that Slurm gave up for dead.
owns_folder() { [ "$(<"$shared/job")" = "$this_start" ]; }

# A store appears only as a whole copy of the backup, if there is one, so it is never behind it.
save() {
  local draft=$shared/.draft-$this_start
  [ -f "$data/brood.db" ] && quietly brood backup "$draft" --data "$data" && owns_folder && mv "$draft" "$backup"
}

# Prints the status, and fails unless the coordinator answers.
status() { brood status --json --data "$data" | grep '"live":true'; }

alive() { [ -z "$interrupted" ] && kill -0 "$coordinator" 2>/dev/null; }

start() {
  local restore=()
  [ ! -e "$backup" ] || restore=(--restore "$backup")
  brood coordinator --data "$data" "${restore[@]}" --credentials "$shared" --join-dir "$shared" \
    --listen "${BROOD_LISTEN:-:0}" --http "${BROOD_HTTP:-}" &
  coordinator=$!
  # To ask for the status any sooner would open the store under the starting coordinator.
  while alive && [ ! -e "$data/owner.json" ]; do sleep 0.2; done
  alive
}

# Returns 0 when the work is done, and 1 if an experiment failed or serving was cut short.
serve() {
  local now saved=$((SECONDS - save_every)) busy=$SECONDS
  # A file that was changed since the job's first start must not stop what is under way.
  if [ $# -gt 0 ] && ! quietly brood submit "$@" --data "$data"; then
    [[ $(status) == *'"state":"running"'* ]] || return 1
  fi
  while alive && owns_folder; do
    if ((SECONDS - saved >= save_every)); then
      save || say "no backup was made; the last one stands"
      saved=$SECONDS
    fi
    if ! now=$(status) || [[ $now == *'"state":"running"'* ]]; then
      busy=$SECONDS
    elif ((SECONDS - busy >= linger)); then
      brood status --data "$data"
      [[ $now != *'"state":"failed"'* ]]
      return
    fi
    sleep 1
  done
  # A coordinator stops when its disk is wiped. The next start has the backup.
  [ -f "$data/brood.db" ] || interrupted=yes
  return 1
}

if [[ ! $save_every.$linger =~ ^[1-9][0-9]*\.(0|[1-9][0-9]*)$ ]]; then
  say "BROOD_SAVE_SECONDS and BROOD_LINGER_SECONDS are whole seconds, not '$save_every' and '$linger'"
  exit 2
fi

interrupted=
trap 'interrupted=yes' TERM USR1

# Always a new folder: a store that an earlier start left on this node may be older than the backup.
data=$(mktemp -d "${BROOD_SCRATCH:-${TMPDIR:-/tmp}}/brood-$this_start.XXXXXX") || exit
[ -e "$shared/credentials.json" ] || quietly brood credentials --data "$shared" --join-dir "$data" || exit
echo "$this_start" >"$shared/job" || exit
rm -f "$shared"/.draft-* "$shared"/..draft-*

start && serve "$@"
outcome=$?

trap '' TERM USR1
kill "$coordinator" 2>/dev/null
wait "$coordinator"
if ! owns_folder; then
  say "job $(<"$shared/job") has taken over $shared"
  rm -rf "$data"
  exit 1
fi
rm -f "$shared/worker.join" "$shared/admin.join"
# brood heeds SIGTERM though this shell ignores it, and pre-emption sends two.
if save || save || save; then
  say "saved the store as $backup"
  rm -rf "$data"
elif [ -f "$data/brood.db" ]; then
  say "no backup was made; the store stays in $data on $HOSTNAME"
  outcome=1
else
  rm -rf "$data"
fi

# A job that was cancelled, or that Slurm requeues itself, is no longer RUNNING.
if [ -n "$interrupted" ] && [ "$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %T)" = RUNNING ]; then
  say "requeueing"
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$outcome"
