# shellcheck shell=bash
# Starts, finds and stops the server JVMs of the script that sources it. Each server has NAME.conf,
# NAME.pid and NAME.log in the run directory.

readonly START_TIMEOUT_SECONDS=120
readonly STOP_TIMEOUT_SECONDS=30
tools=$(cd "$(dirname "$0")" && pwd -P)
service=$(basename "$0")
dir=$(dirname "$tools")/.dev/$service
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
launched=()

say() { echo "$service: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

require_number() { # WHAT VALUE MIN MAX
  if ! [[ $2 =~ ^[1-9][0-9]{0,5}$ ]] || (($2 < $3 || $2 > $4)); then
    fail "$1 is '$2'; give a number from $3 to $4."
  fi
}

open_run_directory() { # ACTION
  command -v ps > /dev/null || fail "ps was not found; install procps."
  if [[ $1 == up ]]; then mkdir -p "$dir"; fi
  if [[ -d $dir ]]; then dir=$(cd "$dir" && pwd -P); fi
}

# Pids get reused, so a pid is ours only while its command line names this server's settings file.
is_running() { # SERVER
  [[ -s $dir/$1.pid ]] &&
    [[ $(ps -ww -o args= -p "$(< "$dir/$1.pid")" 2> /dev/null) == *" $dir/$1.conf"* ]]
}

recorded_servers() {
  local file
  for file in "$dir"/{master*,coordinator,worker*,server*}.pid; do
    if [[ -e $file ]]; then basename "$file" .pid; fi
  done
}

clear_run_directory() {
  local server
  for server in $(recorded_servers); do
    if is_running "$server"; then
      fail "$server is already running; stop it with 'dev/$service down --dir $dir' or choose another --dir."
    fi
  done
  for server in $(recorded_servers); do rm "$dir/$server.pid"; done
  rm -f "$dir"/{master,worker,server}[0-9]*.conf
}

start_jvm() { # SERVER JVM_OPTIONS CLASS_PATH MAIN_CLASS [ARGUMENT...]
  local options package
  command -v "$java" > /dev/null || fail "$java was not found; install JDK 17 or correct JAVA_HOME."
  read -ra options <<< "${2:--Xmx1g -XX:MaxDirectMemorySize=2g}"
  for package in java.io java.lang java.lang.invoke java.lang.reflect java.net java.nio java.util \
    java.util.concurrent java.util.concurrent.atomic jdk.internal.misc sun.nio.ch; do
    options+=("--add-opens=java.base/$package=ALL-UNNAMED")
  done
  if [[ -e $dir/$1.log ]]; then mv "$dir/$1.log" "$dir/$1.previous.log"; fi
  : > "$dir/$1.log"
  nohup "$java" "${options[@]}" -Djava.net.preferIPv4Stack=true -Dorg.apache.logging.log4j.level=INFO \
    -cp "$3" "$tools/LoopbackLauncher.java" "${@:4}" < /dev/null >> "$dir/$1.log" 2>&1 &
  echo $! > "$dir/$1.pid"
  launched+=("$1")
}

await_start() { # SERVER TEXT [SERVER_THAT_LOGS_IT]
  local deadline=$((SECONDS + START_TIMEOUT_SECONDS)) log=$dir/$1.log
  until grep -qF "$2" "$dir/${3:-$1}.log"; do
    if grep -qE 'Address already in use|Failed to bind' "$log"; then
      fail "$1 found its port taken; free it or choose another --port. Details are in $log."
    fi
    if ! kill -0 "$(< "$dir/$1.pid")" 2> /dev/null; then
      tail -n 20 "$log" >&2
      fail "$1 exited while starting; check its settings against $log."
    fi
    ((SECONDS < deadline)) || fail "$1 did not start within $START_TIMEOUT_SECONDS s; see $log."
    sleep 0.2
  done
  say "$1 is up"
}

abandon_start() {
  local pid server
  for pid in $(jobs -p); do
    kill -KILL "$pid" 2> /dev/null || true
    wait "$pid" 2> /dev/null || true
  done
  for server in ${launched[@]+"${launched[@]}"}; do rm -f "$dir/$server.pid"; done
}

down() {
  local server deadline=$((SECONDS + STOP_TIMEOUT_SECONDS))
  [[ -n $(recorded_servers) ]] || say "nothing is running in $dir"
  for server in $(recorded_servers); do
    if is_running "$server"; then
      # KILL also ends a paused server, and no state here deserves a graceful exit.
      kill -KILL "$(< "$dir/$server.pid")" 2> /dev/null || true
      while is_running "$server"; do
        ((SECONDS < deadline)) ||
          fail "$server (pid $(< "$dir/$server.pid")) did not end; run 'down' as the user who started it."
        sleep 0.1
      done
      say "$server stopped"
    fi
    rm "$dir/$server.pid"
  done
}
