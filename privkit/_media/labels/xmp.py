"""XMP, read as tools write it, and written anew from a few fields."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from privkit._media.labels.fields import DC, IPTC, PHOTOSHOP, Values

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_WRAPPER = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{}<?xpacket end="r"?>'
_PREFIXES = {"x": "adobe:ns:meta/", "rdf": _RDF, "dc": DC, "photoshop": PHOTOSHOP}

for _prefix, _address in {**_PREFIXES, "Iptc4xmpExt": IPTC}.items():
    ElementTree.register_namespace(_prefix, _address)


def properties_in(packet: bytes) -> dict[str, list[str]] | None:
    """Each with its texts, the default language first. None if the packet is damaged."""
    try:
        root = ElementTree.fromstring(packet.strip(b"\0 \r\n"))
    except ElementTree.ParseError:
        return None
    found: dict[str, list[str]] = {}
    for description in root.iter(f"{{{_RDF}}}Description"):
        found |= {name: [text] for name, text in description.items() if _RDF not in name}
        for each in description:
            items = list(each.iter(f"{{{_RDF}}}li")) or [each]
            items.sort(key=lambda item: item.get(_LANGUAGE, "x-default") != "x-default")
            found[each.tag] = [item.text or "" for item in items]
    return found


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
