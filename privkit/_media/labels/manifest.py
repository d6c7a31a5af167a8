"""C2PA manifests, which say under a signature that a file is altered, and nothing else."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from privkit._media.labels.fields import ALTERED
from privkit._types.errors import PrivkitError, UsageError, describe

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "MP4", "MOV")
# How Pillow names the block that holds one, in JPEG, PNG and TIFF.
BLOCKS = ("APP11", "caBX", "52545")
_MARK = b"jumdc2pa"
_CHUNK = 2**22
_QUIET = {
    "builder": {"thumbnail": {"enabled": False}},
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
}
_MANIFEST = {
    "claim_generator_info": [{"name": "privkit"}],
    "assertions": [
        {
            "label": "c2pa.actions",
            # "Opened" would have to name the original as an ingredient.
            "data": {"actions": [{"action": "c2pa.created", "digitalSourceType": ALTERED}]},
        }
    ],
}


def _library() -> Any:
    try:
        import c2pa
    except ImportError as error:
        raise UsageError(
            "C2PA needs the extra 'c2pa'. In privkit's checkout, run: pip install '.[c2pa]'"
        ) from error
    return c2pa


def sign(key: Path, format_name: str, source: IO[bytes], signed: IO[bytes]) -> None:
    """Without a time stamp, which would take a server."""
    c2pa = _library()
    algorithm, certificates, private_key = _read_key(key)
    try:
        info = c2pa.C2paSignerInfo(algorithm, certificates, private_key, None)
        with (
            c2pa.Signer.from_info(info) as signer,
            c2pa.Context.from_dict(_QUIET) as context,
            c2pa.Builder(_MANIFEST, context) as builder,
        ):
            builder.sign(signer, format_name.lower(), source, signed)
    except c2pa.C2paError as error:
        raise PrivkitError(f"It cannot be signed with {key} ({describe(error)}).") from error


def _read_key(path: Path) -> tuple[bytes, bytes, bytes]:
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization as stored
    from cryptography.hazmat.primitives.asymmetric import ec, rsa

    try:
        text = path.read_bytes()
        key, chain = stored.load_pem_private_key(text, None), x509.load_pem_x509_certificates(text)
    except OSError as error:
        raise UsageError(f"Cannot read the key {path}: {describe(error)}.") from error
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"{path} has to hold a private key without a password, and its certificates, as PEM."
        ) from error
    algorithm = "ps256" if isinstance(key, rsa.RSAPrivateKey) else "ed25519"
    if isinstance(key, ec.EllipticCurvePrivateKey):
        algorithm = f"es{min(key.key_size, 512)}"
    pem = stored.Encoding.PEM
    private = key.private_bytes(pem, stored.PrivateFormat.PKCS8, stored.NoEncryption())
    return algorithm.encode(), b"".join(each.public_bytes(pem) for each in chain), private


def has_manifest(file: IO[bytes]) -> bool:
    file.seek(0)
    tail = b""
    while chunk := file.read(_CHUNK):
        if _MARK in tail + chunk:
            return True
        tail = chunk[-len(_MARK) :]
    return False


def extras_in_manifest(file: IO[bytes]) -> list[str]:
    """What it holds besides its actions. A thumbnail or an ingredient can show the original."""
    try:
        c2pa = _library()
        file.seek(0)
        with c2pa.Context.from_dict(_QUIET) as context:
            store = json.loads(c2pa.Reader(stream=file, context=context).json())
    except Exception:
        return ["a C2PA manifest that could not be read"]
    return [f"a C2PA {name}" for each in store["manifests"].values() for name in _extras(each)]


def _extras(manifest: dict[str, Any]) -> Iterator[str]:
    yield from (name.rstrip("s") for name in ("thumbnail", "ingredients") if manifest.get(name))
    for label in (each["label"] for each in manifest.get("assertions", ())):
        if not label.startswith(("c2pa.actions", "c2pa.hash")):
            yield f"assertion '{label}'"
