"""A result as one line of JSON, in the units that people read."""

import json
from typing import Any

from wheelwatch.records.findings import Flat, WheelFinding
from wheelwatch.records.result import (
    DIRECTION_NAMES,
    Alert,
    Result,
    SensorVerdict,
    WholePassageVerdict,
    millimetres,
)
from wheelwatch.records.site import Direction, side_of_rail


def result_line(result: Result) -> str:
    verdict = result.whole_passage
    fields: dict[str, Any] = {
        "recording": result.recording_name,
        "status": result.status,
        "reason": result.reason,
        "speed_kmh": None if result.speed_m_s is None else round(result.speed_m_s * 3.6, 1),
        "direction": result.direction and DIRECTION_NAMES[result.direction],
        "axles": result.axles and len(result.axles.crossing_times_s),
        "wheels": [_wheel(wheel) for wheel in result.wheels],
        "alerts": [_alert(alert) for alert in result.alerts],
        "withheld_alerts": [_alert(alert) for alert in result.withheld],
        "consist_fault": result.consist_fault,
        "track_faults": [
            {"rail": fault.rail, "position_m": round(fault.position_m, 2)}
            for fault in result.track_faults
        ],
        "whole_passage": verdict and _whole_passage(verdict, result.direction),
        "site": result.site_id,
        "passage_id": result.passage_id,
        "started_at": result.started_at and result.started_at.isoformat(),
        "model": {"id": result.model_id, "learned": result.model_learned},
    }
    if result.onboard:
        fields["onboard"] = [_sensor(each) for each in result.onboard]
    return json.dumps(fields, allow_nan=False)


def _sensor(verdict: SensorVerdict) -> dict[str, Any]:
    names = ("method", "axle", "side", "status", "reason", "simulated_model")
    condition = verdict.condition and vars(verdict.condition)
    return {name: getattr(verdict, name) for name in names} | {"condition": condition}


def _whole_passage(verdict: WholePassageVerdict, direction: Direction | None) -> dict[str, Any]:
    return {
        "damage_index": round(verdict.damage_index, 2),
        "abnormal": verdict.abnormal,
        "rail": verdict.rail,
        "side": side_of_rail(verdict.rail, direction) if verdict.rail and direction else None,
        "severity": verdict.severity,
    }


def _wheel(wheel: WheelFinding) -> dict[str, Any]:
    flats = [_flat(flat) for flat in wheel.flats]
    return {
        "axle": wheel.axle,
        "side": wheel.side,
        "defect": wheel.defect,
        **(flats[0] if flats else {"length_mm": None, "length_interval_mm": None}),
        "length_is_lower_bound": wheel.clipped and bool(flats),
        "flats": flats,
        "polygon_order": wheel.polygon_order,
        "rail": wheel.rail,
        "time_s": round(wheel.time_s, 3),
        "peak_m_s2": round(wheel.peak_m_s2, 1),
        "clipped": wheel.clipped,
    }


def _flat(flat: Flat) -> dict[str, Any]:
    return {
        "length_mm": millimetres(flat.length_m),
        "length_interval_mm": [millimetres(flat.shortest_m), millimetres(flat.longest_m)],
    }


def _alert(alert: Alert) -> dict[str, Any]:
    return {
        "level": alert.level,
        "axle": alert.axle,
        "side": alert.side,
        "rail": alert.rail,
        "time_s": None if alert.time_s is None else round(alert.time_s, 3),
        "action": alert.action,
        "limit_mm": None if alert.limit_m is None else millimetres(alert.limit_m),
        "max_speed_kmh": alert.max_speed_m_s and round(alert.max_speed_m_s * 3.6, 1),
        "citation": alert.citation and vars(alert.citation),
        "vehicle": alert.vehicle,
        "wheel": alert.wheel and vars(alert.wheel),
        "id": alert.id,
        **({"condition": vars(alert.condition)} if alert.condition else {}),
    }
