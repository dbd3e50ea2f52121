"""Reading the reports back as their recipients would."""

import csv
import html
import re

import docx
import openpyxl
import pypdf


def squeezed(text):
    """Line breaks are each document's own business."""
    return re.sub(r"\s+", "", text)


def html_text(folder):
    source = re.sub(r"<span class=whole>(.*?)</span>", r"\1", html_source(folder))
    return html.unescape(re.sub(r"<style>.*?</style>|<(?:[^>\"]|\"[^\"]*\")*>", " ", source, flags=re.S))


def html_source(folder):
    return (folder / "report.html").read_text("utf-8")


def pdf_pages(folder):
    return [page.extract_text() for page in pypdf.PdfReader(folder / "report.pdf").pages]


def pdf_text(folder):
    return " ".join(pdf_pages(folder))


def docx_text(folder):
    return " ".join(docx.Document(folder / "report.docx").element.xpath("//w:t/text()"))


def csv_rows(folder):
    with (folder / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sheet_rows(folder, title):
    header, *rows = openpyxl.load_workbook(folder / "report.xlsx")[title].values
    return [dict(zip(header, row, strict=True)) for row in rows]
