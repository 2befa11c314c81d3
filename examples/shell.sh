# Shorthands for the examples in the docs. Source it in bash, in the folder where `guildhall serve` runs.

url=${GUILDHALL_URL:-http://127.0.0.1:7700} admin_url=${GUILDHALL_ADMIN_URL:-http://127.0.0.1:7701}
admin_key=${GUILDHALL_ADMIN_KEY:-$(cat guildhall-data/admin-key)}

# post URL BEARER JSON [FILTER] prints the reply through the jq filter, or an error's code and message.
post() {
  curl -sS "$1" -H "Authorization: Bearer $2" -H 'Content-Type: application/json' -d "$3" |
    jq -cr "if .code and .message then .code + \": \" + .message else ${4:-empty} end"
}

# as TOKEN_OR_KEY SERVICE/METHOD JSON [FILTER]
as() { post "$url/guildhall.v1.$2" "$1" "$3" "${4:-}"; }

# admin METHOD JSON [FILTER]
admin() { post "$admin_url/guildhall.v1.AdminService/$1" "$admin_key" "$2" "${3:-}"; }

# player NAME GAME makes a new player. $NAME is then their token, and $NAME_id their id.
player() {
  local secret=$1-$RANDOM-$RANDOM-$RANDOM-for-an-example-and-no-more
  read -r "$1" "$1_id" < <(as '' AccountService/SignInGuest "{\"game\": \"$2\", \"deviceSecret\": \"$secret\"}" '.accessToken + " " + .playerId')
  as "${!1}" ProfileService/Update "{\"displayName\": \"$1\"}"
}

# Two games, and their server keys. With the same client id, creating one again gives the same key.
duel=$(admin CreateGame '{"id": "duel", "clientId": "examples"}' .serverKey)
farm=$(admin CreateGame '{"id": "farm", "clientId": "examples"}' .serverKey)
