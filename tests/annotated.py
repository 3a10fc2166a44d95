"""An ELAN file with much of what a careless writer would lose."""

from pathlib import Path

MEDIA = (
    '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/corpus/{name}" MIME_TYPE="video/mp4" '
    'RELATIVE_MEDIA_URL="./{name}" TIME_ORIGIN="{origin}"/>'
)
DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="Ana" DATE="2020-01-02T03:04:05+01:00" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
    <LICENSE>Ask first</LICENSE>
    <HEADER TIME_UNITS="milliseconds">
        {media}
        <PROPERTY>no name</PROPERTY>
        <PROPERTY NAME="lastUsedAnnotationId">3</PROPERTY>
    </HEADER>
    <TIME_ORDER>
        <TIME_SLOT TIME_SLOT_ID="ts9" TIME_VALUE="100"/>
        <TIME_SLOT TIME_SLOT_ID="ts1"/>
        <TIME_SLOT TIME_SLOT_ID="end" TIME_VALUE="900"/>
    </TIME_ORDER>
    <!-- checked twice -->
    <TIER LINGUISTIC_TYPE_REF="signtrellis" PARTICIPANT="Željka" TIER_ID="Gloss">
        <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a7" CVE_REF="e1"
            TIME_SLOT_REF1="ts9" TIME_SLOT_REF2="end">
            <ANNOTATION_VALUE> ŽUTA &amp;&#13;
 &lt;b&gt; </ANNOTATION_VALUE>
        </ALIGNABLE_ANNOTATION></ANNOTATION>
    </TIER>
    <TIER LINGUISTIC_TYPE_REF="signtrellis" TIER_ID="Empty"/>
    <LINGUISTIC_TYPE CONTROLLED_VOCABULARY_REF="glosses"
        LINGUISTIC_TYPE_ID="signtrellis" TIME_ALIGNABLE="true"/>
    <LANGUAGE LANG_ID="und"/>
    <CONTROLLED_VOCABULARY CV_ID="glosses">
        <CV_ENTRY_ML CVE_ID="e1"><CVE_VALUE LANG_REF="und">ŽUTA</CVE_VALUE></CV_ENTRY_ML>
    </CONTROLLED_VOCABULARY>
</ANNOTATION_DOCUMENT>
"""


def write_annotated(path, *videos, origin=0):
    media = "\n".join(MEDIA.format(name=name, origin=origin) for name in videos)
    Path(path).write_text(DOCUMENT.format(media=media), encoding="utf-8")
