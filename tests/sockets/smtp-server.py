# An SMTP server that insists on STARTTLS and a login, and delivers to a Maildir.
#
# Usage: smtp-server.py FOLDER PORT PASSWORD

import asyncio
import ssl
import sys

from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import SMTP, AuthResult

folder, port, password = sys.argv[1:]
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(f"{folder}/cert.pem", f"{folder}/key.pem")
mailbox = Mailbox(f"{folder}/Maildir")


def log_in(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password == password.encode(), handled=False)


def converse():
    return SMTP(
        mailbox,
        hostname="localhost",
        tls_context=context,
        require_starttls=True,
        authenticator=log_in,
        auth_required=True,
    )


async def main():
    server = await asyncio.get_running_loop().create_server(converse, "127.0.0.1", int(port))
    await server.serve_forever()


asyncio.run(main())
