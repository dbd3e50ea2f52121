"""What Prometheus can scrape."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from thermovolt.records.inspection import SEVERITY_RANK, Inspection
from thermovolt.web.api.queue import WorkQueue


class Metrics:
    def __init__(self, queue: WorkQueue) -> None:
        self.registry = registry = CollectorRegistry()
        self.requests = Counter("thermovolt_requests", "Inspection requests.", ["status"], registry=registry)
        self.seconds = Histogram("thermovolt_request_seconds", "From arrival to the inspection.", registry=registry)
        self._images = Counter("thermovolt_images", "Images inspected.", ["verdict"], registry=registry)
        self._findings = Counter("thermovolt_findings", "Findings reported.", ["severity"], registry=registry)
        # A series that first appears at 1 shows no increase, so an alert would miss the first critical finding.
        for severity in SEVERITY_RANK:
            self._findings.labels(severity)
        depth = Gauge("thermovolt_queue_depth", "Requests waiting or at work.", registry=registry)
        depth.set_function(lambda: queue.admitted)
        Gauge("thermovolt_queue_capacity", "The depth that is refused.", registry=registry).set(queue.capacity)
        ProcessCollector(registry=registry)

    def count(self, inspection: Inspection) -> None:
        self._images.labels(inspection.verdict).inc()
        for finding in inspection.findings:
            self._findings.labels(finding.severity).inc()
