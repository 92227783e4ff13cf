"""A real SMTP server (aiosmtpd) that prints each mail as a line of JSON, as Python reads it."""

import argparse
import asyncio
import email
import email.policy
import json
import ssl

from aiosmtpd.smtp import SMTP, AuthResult

LOGIN = (b"owner", b"correct-horse")


class Printer:
    """aiosmtpd finds these methods by their names."""

    async def handle_RCPT(self, _server, _session, envelope, address, _options):  # noqa: N802
        if address.startswith("nobody@"):
            return "550 5.1.1 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if "spam" in mail["Subject"]:
            return "554 5.7.1 Looks like spam"
        pictures = [part for part in mail.walk() if part.get_content_type() == "image/jpeg"]
        summary = {
            "headers": {name.lower(): str(value) for name, value in mail.items()},
            "recipients": envelope.rcpt_tos,
            "text": mail.get_body(("plain",)).get_content(),
            "html": mail.get_body(("html",)).get_content(),
            "picture": list(pictures[0].get_content()) if pictures else None,
            "tls": server.transport.get_extra_info("ssl_object") is not None,
            "logged_in": bool(session.authenticated),
        }
        print(json.dumps(summary), flush=True)
        if server.options.never_confirm:
            await asyncio.Event().wait()
        return "250 OK"


def authenticate(_server, _session, _envelope, _mechanism, login):
    return AuthResult(success=tuple(login) == LOGIN, handled=False)


async def serve(options):
    context = None
    if options.security != "none":
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(options.certificate, options.key)
    starttls = options.security == "starttls"

    def connection():
        smtp = SMTP(
            Printer(),
            hostname="localhost",
            tls_context=context if starttls else None,
            authenticator=authenticate,
            auth_require_tls=starttls,
        )
        smtp.options = options
        return smtp

    server = await asyncio.get_running_loop().create_server(
        connection, options.host, options.port, ssl=None if starttls else context
    )
    await server.serve_forever()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("host")
parser.add_argument("port", type=int)
parser.add_argument("--security", choices=["none", "starttls", "tls"], default="none")
parser.add_argument("--certificate")
parser.add_argument("--key")
parser.add_argument("--never-confirm", action="store_true", help="take mail, then hang")
asyncio.run(serve(parser.parse_args()))
