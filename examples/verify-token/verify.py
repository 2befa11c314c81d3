# Verifies Guildhall identity tokens, one per line of standard input.
# Usage: python verify.py GUILDHALL_URL GAME
import json
import sys
from urllib.request import urlopen

import jwt

if len(sys.argv) != 3:
    sys.exit("usage: python verify.py GUILDHALL_URL GAME")
url, game = sys.argv[1].rstrip("/"), sys.argv[2]

with urlopen(f"{url}/.well-known/openid-configuration", timeout=30) as response:
    discovery: dict[str, str] = json.load(response)
keys = jwt.PyJWKClient(discovery["jwks_uri"])


def player(token: bytes) -> str:
    claims = jwt.decode(
        token,
        keys.get_signing_key_from_jwt(token).key,
        algorithms=["ES256"],
        issuer=discovery["issuer"],
        audience=game,
        options={"require": ["exp", "sub"]},
        leeway=60,
    )
    return str(claims["sub"])


for line in sys.stdin.buffer:
    try:
        print(f"player {player(line.strip())}", flush=True)
    except jwt.PyJWTError as error:
        # The reason can quote the sender's header, line breaks included.
        print(f"refused: {str(error).encode('unicode_escape').decode()}", flush=True)
