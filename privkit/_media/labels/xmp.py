"""XMP, read as tools write it, and written anew from a few fields."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from privkit._media.labels.fields import DC, IPTC, PHOTOSHOP, Values

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_STRUCTURE = (f"{{{_RDF}}}", "{adobe:ns:meta/}", _LANGUAGE)
_WRAPPER = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{}<?xpacket end="r"?>'
_PREFIXES = {"x": "adobe:ns:meta/", "rdf": _RDF, "dc": DC, "photoshop": PHOTOSHOP}

for _prefix, _address in {**_PREFIXES, "Iptc4xmpExt": IPTC}.items():
    ElementTree.register_namespace(_prefix, _address)


def properties_in(packet: bytes) -> dict[str, list[str]]:
    """Each with its texts, the default language first. A nested record is another file's."""
    root = _parsed(packet)
    found: dict[str, list[str]] = {}
    records = [] if root is None else [*root.iter(f"{{{_RDF}}}RDF")][:1]
    for description in (each for record in records for each in record):
        found |= {name: [text] for name, text in description.items() if _RDF not in name}
        for each in description:
            items = list(each.iter(f"{{{_RDF}}}li")) or [each]
            items.sort(key=lambda item: item.get(_LANGUAGE, "x-default") != "x-default")
            found[each.tag] = [item.text or "" for item in items]
    return found


def holds_only(packet: bytes, names: set[str]) -> bool:
    """At any depth, and each only once. False for a damaged packet."""
    if (root := _parsed(packet)) is None:
        return False
    found = [name for each in root.iter() for name in (each.tag, *each.keys())]
    own = [name for name in found if not name.startswith(_STRUCTURE)]
    return len(own) == len(names.intersection(own))


def _parsed(packet: bytes) -> Element | None:
    try:
        return ElementTree.fromstring(packet.strip(b"\0 \r\n"))
    except ElementTree.ParseError:
        return None


def packet_of(values: Values) -> bytes:
    root = Element("{adobe:ns:meta/}xmpmeta")
    about = {f"{{{_RDF}}}about": ""}
    description = SubElement(SubElement(root, f"{{{_RDF}}}RDF"), f"{{{_RDF}}}Description", about)
    for field, texts in values.items():
        element = SubElement(description, field.xmp)
        if not field.xmp_list:
            element.text = texts[0]
            continue
        items = SubElement(element, f"{{{_RDF}}}{field.xmp_list}")
        language = {_LANGUAGE: "x-default"} if field.xmp_list == "Alt" else {}
        for text in texts:
            SubElement(items, f"{{{_RDF}}}li", language).text = text
    return _WRAPPER.format(ElementTree.tostring(root, "unicode")).encode()
