"""Credits, captions and marks: rebuilt from a short list, with nothing riding along."""

import datetime
import io
import json
from pathlib import Path

import numpy as np
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit._media.labels.fields import ALTERED, CAPTION, CREDITS, SOURCE_TYPE
from privkit._media.labels.reading import values_in
from privkit._media.labels.xmp import holds_only, packet_of, properties_in
from privkit.testing import draw_people
from tests import videos
from tests.helpers import TWO_PEOPLE, USE, files, protect
from tests.test_odd_pictures import DEEP, save_deep

SCENE = draw_people(TWO_PEOPLE)
CREATOR, RIGHTS, CREDIT = CREDITS
ALL = (*CREDITS, CAPTION, SOURCE_TYPE)
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:ps="http://ns.adobe.com/photoshop/1.0/"
ps:Credit="Wire &amp; Co" ps:City="Lyon"><dc:creator><rdf:Seq><rdf:li>Zoë</rdf:li>
<rdf:li>&lt;b&gt;</rdf:li></rdf:Seq></dc:creator><dc:description><rdf:Alt>
<rdf:li xml:lang="fr">Deux</rdf:li><rdf:li xml:lang="x-default">Two people</rdf:li></rdf:Alt>
</dc:description></rdf:Description></rdf:RDF></x:xmpmeta>""".encode()
KEPT = {CREATOR: ["Zoë", "<b>"], RIGHTS: ["© Zoë"], CREDIT: ["Wire & Co"]}


@pytest.fixture
def credited():
    exif = Image.Exif()
    exif.update({33432: "© Zoë".encode(), 272: "Camera 9"})
    Image.fromarray(SCENE).save("in.jpg", quality=98, xmp=XMP, exif=exif)
    return "in.jpg"


@pytest.fixture
def key():
    """A signer's key and certificate, from an authority of our own."""
    authority, own = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={n},O=Tests") for n in ("Root", "Desk"))
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    builder = x509.CertificateBuilder(issuer, subject, own.public_key(), 1, now - day, now + day)
    for extension in (
        x509.BasicConstraints(False, None),
        x509.KeyUsage(True, *[False] * 8),
        x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.EMAIL_PROTECTION]),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key()),
    ):
        builder = builder.add_extension(extension, False)
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    certificate = builder.sign(authority, hashes.SHA256()).public_bytes(pem)
    Path("key.pem").write_bytes(
        own.private_bytes(pem, form, serialization.NoEncryption()) + certificate
    )
    return "key.pem"


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".tif"])
def test_the_credit_is_kept_and_nothing_else(credited, suffix):
    output = Path(f"out{suffix}")
    assert protect(credited, output, keep_credit=True).exit_code == 0
    assert values_in(output, ALL) == KEPT
    assert not any(word in output.read_bytes() for word in (b"Lyon", b"Camera 9", b"Two people"))


def test_a_caption_comes_with_a_warning_and_a_mark_needs_no_credit(cli, credited):
    said = cli("body", "redact", credited, "--keep-caption", "--mark-altered").stderr
    assert "may name people" in said
    expected = {CAPTION: ["Two people"], SOURCE_TYPE: [ALTERED]}
    assert values_in(Path("in.protected.jpg"), ALL) == expected


@pytest.mark.parametrize("name", ["deep.png", "deep.tif", "moving.webp", "pages.tif"])
def test_every_sort_of_picture_takes_the_mark(name):
    if name.startswith("deep"):
        save_deep(name, DEEP)
    else:
        other = Image.fromarray(np.flip(SCENE, 1))
        Image.fromarray(SCENE).save(name, save_all=True, append_images=[other], lossless=True)
    (result,) = protect(name, mark_altered=True).results
    assert values_in(Path(result.output), ALL) == {SOURCE_TYPE: [ALTERED]}


@pytest.mark.parametrize(
    ("characters", "encoding"), [(b"", "cp1252"), (b"\x1c\x01\x5a\0\3\x1b%G", "utf-8")]
)
def test_older_iptc_records_are_read_in_their_own_encoding(characters, encoding):
    name = "Zoë".encode(encoding)
    records = characters + b"\x1c\x02\x50" + len(name).to_bytes(2) + name
    block = b"Photoshop 3.0\0" + b"8BIM\4\4\0\0" + len(records).to_bytes(4) + records + b"\0"
    Image.fromarray(SCENE).save("in.jpg", extra=b"\xff\xed" + (len(block) + 2).to_bytes(2) + block)
    assert values_in(Path("in.jpg"), CREDITS) == {CREATOR: ["Zoë"]}


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm", ".avi", ".gif"])
def test_a_video_keeps_its_credit_or_says_that_it_cannot(suffix):
    data = videos.write("in.mkv", [SCENE] * 3).read_bytes()
    with videos.av.open(io.BytesIO(data)) as source, videos.av.open("in.mkv", "w") as tagged:
        tagged.metadata.update(artist="Zoë", location="Lyon")
        stream = tagged.add_stream_from_template(source.streams.video[0])
        for packet in (each for each in source.demux() if each.size):
            packet.stream = stream
            tagged.mux(packet)
    (result,) = protect("in.mkv", f"out{suffix}", keep_credit=True).results
    is_lost = any("cannot hold these tags: artist" in each for each in result.notices)
    assert values_in(Path(result.output), ALL) == ({} if is_lost else {CREATOR: ["Zoë"]})
    assert (is_lost, b"Lyon" in Path(result.output).read_bytes()) == (suffix == ".gif", False)


def test_the_audit_holds_a_file_to_exactly_the_list(credited):
    protect(credited, "out.jpg", keep_credit=True, mark_altered=True)
    Image.open("out.jpg").save("more.jpg", quality=98, xmp=XMP)
    Image.open("out.jpg").save("app.jpg", quality=98, extra=b"\xff\xe5\0\6Lyon")
    codes = [
        privkit.audit(credited, name, use=USE, keep_credit=credit).exit_code
        for name, credit in [
            ("out.jpg", True),
            ("out.jpg", False),
            ("more.jpg", True),
            ("app.jpg", True),
        ]
    ]
    assert codes == [0, 3, 3, 3]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".tif", ".mp4", ".mov"])
def test_a_manifest_is_valid_and_holds_nothing_of_the_original(credited, key, suffix):
    c2pa = pytest.importorskip("c2pa", reason="needs the extra 'c2pa'")
    source = videos.write("in.mp4", [SCENE] * 3) if suffix in (".mp4", ".mov") else credited
    (result,) = protect(source, f"out{suffix}", sign_with=key).results
    assert result.exit_code == 0, result.verdict
    store = json.loads(c2pa.Reader(result.output).json())
    (manifest,) = store["manifests"].values()
    assert (store["validation_state"], ALTERED in json.dumps(manifest)) == ("Valid", True)
    assert not manifest.get("thumbnail")
    assert not manifest.get("ingredients")
    assert privkit.audit(source, result.output, use=USE).exit_code == 0


def test_the_audit_fails_a_manifest_with_a_thumbnail(credited, key, monkeypatch):
    pytest.importorskip("c2pa", reason="needs the extra 'c2pa'")
    monkeypatch.setattr("privkit._media.labels.manifest._QUIET", {})
    (result,) = protect(credited, "out.jpg", sign_with=key).results
    assert (result.status, "no-metadata" in result.verdict) == ("withheld", True)


@pytest.mark.parametrize("text", [None, "no key"])
def test_a_bad_key_stops_the_run_before_any_work(credited, text):
    if text:
        Path("key.pem").write_text(text)
    before = files()
    with pytest.raises(privkit.UsageError, match=r"key\.pem|extra 'c2pa'"):
        protect(credited, sign_with="key.pem")
    assert files() == before


@given(st.lists(st.text(st.characters(categories="LNPS"), min_size=1), min_size=1, max_size=3))
def test_any_text_stays_text(names):
    assert properties_in(packet_of({CREATOR: names})) == {CREATOR.xmp: names}


def test_a_nested_record_is_neither_read_nor_allowed():
    nested = b"""<m:Pantry xmlns:m="http://ns.adobe.com/xap/1.0/mm/"><rdf:Bag><rdf:li>
    <rdf:Description ps:Credit="Jane Doe"/></rdf:li></rdf:Bag></m:Pantry></rdf:Description>"""
    assert properties_in(XMP.replace(b"</rdf:Description>", nested))[CREDIT.xmp] == ["Wire & Co"]
    packet, names = packet_of(KEPT), {each.xmp for each in ALL}
    assert holds_only(packet, names)
    assert not holds_only(packet.replace(b"<rdf:li>", b'<rdf:li dc:source="x">'), names)
