-- A class as schema 1 keeps it: one finished job, and one in hand.
PRAGMA foreign_keys = OFF;
PRAGMA application_id = 1633906292;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE class (instructor_key TEXT NOT NULL, code TEXT NOT NULL);
INSERT INTO "class" VALUES('key','CODE');
CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        student_id INTEGER NOT NULL REFERENCES students ON DELETE CASCADE,
        deal TEXT NOT NULL,
        clock_ms INTEGER NOT NULL DEFAULT 0,
        finished TEXT,
        debrief TEXT
    );
INSERT INTO "jobs" VALUES(1,1,'{"heading":{"lab":"Relays","number":1,"vehicle":"2015 Nissan Rogue, manual A/C"},"description":"","vehicle":{"source":"rogue-2015","file":null},"weather":{"ambient_c":30.0,"humidity_pct":60.0,"sun_wm2":600.0},"tools":["gauges","pipe-thermometer","leak-detector","meter","scan-tool","can-tool"],"marking":{"repair":80,"proof":20,"per_wasted_part":15,"time_allowed_s":2700,"per_10_min_late":2,"per_100_g_vented":5},"case":{"fault":"ipdm ac-relay-open","description":"The A/C relay''s contacts do not close.","complaint":["The A/C does not cool at all."],"short_way":[{"step":"Run the performance test, and read the vent.","found":"32.4 °C","sound":"16.3 °C"},{"step":"Look and listen.","found":"The clutch''s plate stands still.","sound":"The clutch''s plate turns with the pulley."},{"step":"Read the gauges.","found":"low side 0.71 MPa, high side 0.71 MPa","sound":"low side 0.25 MPa, high side 1.22 MPa"},{"step":"During the test, read `ipdm.clutch_feed_v` in the IPDM E/R''s data.","found":"0.0 V","sound":"14.0 V"},{"step":"During the test, measure the volts at Compressor clutch terminal 1.","found":"0.00 V","sound":"13.88 V"},{"step":"Put the jumper on the clutch, and take it off again.","found":"it engages","sound":"it engages"},{"step":"During the test, measure the volts at A/C relay terminal 1.","found":"14.04 V","sound":"14.04 V"},{"step":"During the test, measure the volts at A/C relay terminal 2.","found":"0.01 V","sound":"0.01 V"},{"step":"During the test, measure the volts at A/C relay terminal 3.","found":"14.04 V","sound":"14.04 V"},{"step":"During the test, measure the volts at A/C relay terminal 5.","found":"0.00 V","sound":"13.96 V"}],"repair":["Replace: A/C relay"],"repair_s":120}}',0,'2027-01-04 16:42:53','{"heading":{"lab":"Relays","number":1,"vehicle":"2015 Nissan Rogue, manual A/C"},"cases":[{"fault":"ipdm ac-relay-open","description":"The A/C relay''s contacts do not close.","complaint":["The A/C does not cool at all."],"short_way":[{"step":"Run the performance test, and read the vent.","found":"32.4 °C","sound":"16.3 °C"},{"step":"Look and listen.","found":"The clutch''s plate stands still.","sound":"The clutch''s plate turns with the pulley."},{"step":"Read the gauges.","found":"low side 0.71 MPa, high side 0.71 MPa","sound":"low side 0.25 MPa, high side 1.22 MPa"},{"step":"During the test, read `ipdm.clutch_feed_v` in the IPDM E/R''s data.","found":"0.0 V","sound":"14.0 V"},{"step":"During the test, measure the volts at Compressor clutch terminal 1.","found":"0.00 V","sound":"13.88 V"},{"step":"Put the jumper on the clutch, and take it off again.","found":"it engages","sound":"it engages"},{"step":"During the test, measure the volts at A/C relay terminal 1.","found":"14.04 V","sound":"14.04 V"},{"step":"During the test, measure the volts at A/C relay terminal 2.","found":"0.01 V","sound":"0.01 V"},{"step":"During the test, measure the volts at A/C relay terminal 3.","found":"14.04 V","sound":"14.04 V"},{"step":"During the test, measure the volts at A/C relay terminal 5.","found":"0.00 V","sound":"13.96 V"}],"repair":["Replace: A/C relay"],"repair_s":120}],"outcome":{"shortcomings":[],"has_passed_test":true,"wasted":["Replace: A/C fuse, 10 A"],"time_s":795,"vented_g":0.0},"mark":{"points":85,"out_of":100,"lines":[{"title":"Repair","points":80,"reason":"The car is sound."},{"title":"Proof","points":20,"reason":"It passed the performance test after the repair."},{"title":"Parts","points":-15,"reason":"Wasted, at 15 each: Replace: A/C fuse, 10 A."},{"title":"Time","points":0,"reason":"13 min, of 57 allowed: 45 to find the fault, 2 for its repair and 10 for the test."},{"title":"Refrigerant","points":0,"reason":"You vented none."}]},"hints":0,"steps":[{"time_s":0,"text":"Ordered. Replace: A/C fuse, 10 A."},{"time_s":0,"text":"Ordered. Replace: A/C relay."},{"time_s":0,"text":"Waited 3 min. Then: vent 30.0 °C, low side 0.67 MPa, high side 0.67 MPa."},{"time_s":190,"text":"Set up the performance test."},{"time_s":190,"text":"Waited 10 min. Then: vent 16.3 °C, low side 0.25 MPa, high side 1.22 MPa."},{"time_s":790,"text":"The car passed the performance test."}]}');
INSERT INTO "jobs" VALUES(2,1,'{"heading":{"lab":"Relays","number":null,"vehicle":"2015 Nissan Rogue, manual A/C"},"description":"","vehicle":{"source":"rogue-2015","file":null},"weather":{"ambient_c":30.0,"humidity_pct":60.0,"sun_wm2":600.0},"tools":["gauges","pipe-thermometer","leak-detector","meter","scan-tool","can-tool"],"marking":{"repair":80,"proof":20,"per_wasted_part":15,"time_allowed_s":2700,"per_10_min_late":2,"per_100_g_vented":5},"case":{"fault":"ipdm ac-relay-open","description":"The A/C relay''s contacts do not close.","complaint":["The A/C does not cool at all."],"short_way":[{"step":"Run the performance test, and read the vent.","found":"32.4 °C","sound":"16.3 °C"},{"step":"Look and listen.","found":"The clutch''s plate stands still.","sound":"The clutch''s plate turns with the pulley."},{"step":"Read the gauges.","found":"low side 0.71 MPa, high side 0.71 MPa","sound":"low side 0.25 MPa, high side 1.22 MPa"},{"step":"During the test, read `ipdm.clutch_feed_v` in the IPDM E/R''s data.","found":"0.0 V","sound":"14.0 V"},{"step":"During the test, measure the volts at Compressor clutch terminal 1.","found":"0.00 V","sound":"13.88 V"},{"step":"Put the jumper on the clutch, and take it off again.","found":"it engages","sound":"it engages"},{"step":"During the test, measure the volts at A/C relay terminal 1.","found":"14.04 V","sound":"14.04 V"},{"step":"During the test, measure the volts at A/C relay terminal 2.","found":"0.01 V","sound":"0.01 V"},{"step":"During the test, measure the volts at A/C relay terminal 3.","found":"14.04 V","sound":"14.04 V"},{"step":"During the test, measure the volts at A/C relay terminal 5.","found":"0.00 V","sound":"13.96 V"}],"repair":["Replace: A/C relay"],"repair_s":120}}',255006,NULL,NULL);
CREATE TABLE steps (
        id INTEGER PRIMARY KEY,
        job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
        at_ms INTEGER NOT NULL,
        step TEXT NOT NULL
    );
INSERT INTO "steps" VALUES(1,2,0,'{"own-hint":"Run the performance test, and read the vent."}');
INSERT INTO "steps" VALUES(2,2,0,'{"hint":"Listen."}');
INSERT INTO "steps" VALUES(3,2,0,'{"fault":{"fault":"bcm blower-relay-open","description":"The coil of the blower''s relay is open.","complaint":["No air comes out of the vents."],"short_way":[{"step":"Run the performance test, and read the vent.","found":"29.0 °C","sound":"16.3 °C"},{"step":"Watch the air flow.","found":"0 m³/h","sound":"439 m³/h"},{"step":"Read the gauges.","found":"low side 0.21 MPa, high side 0.79 MPa","sound":"low side 0.25 MPa, high side 1.22 MPa"},{"step":"With the key off, unplug this, and measure the ohms between its terminals 1 and 2: Blower relay.","found":"OL","sound":"90.0 Ω"}],"repair":["Replace: Blower relay"],"repair_s":120}}');
INSERT INTO "steps" VALUES(4,2,0,'{"bay":{"do":"heat-soak"}}');
INSERT INTO "steps" VALUES(5,2,0,'{"set":{"name":"driver.ignition","value":"run"}}');
INSERT INTO "steps" VALUES(6,2,0,'{"bay":{"do":"fast-forward","seconds":5.0}}');
INSERT INTO "steps" VALUES(7,2,5000,'{"scan":{"node":"acamp","do":"read","screen":"codes"}}');
INSERT INTO "steps" VALUES(8,2,5001,'{"scan":{"node":"acamp","do":"erase"}}');
INSERT INTO "steps" VALUES(9,2,5002,'{"scan":{"node":"acamp","do":"hold","name":"acamp.blower_duty_pct","value":"50"}}');
INSERT INTO "steps" VALUES(10,2,5004,'{"scan":{"node":"acamp","do":"release","name":"acamp.blower_duty_pct"}}');
INSERT INTO "steps" VALUES(11,2,5006,'{"service":{"do":"charge","part":null,"grams":"5"}}');
INSERT INTO "steps" VALUES(12,2,5006,'{"service":{"do":"replace","part":"blower-relay","grams":null}}');
INSERT INTO "steps" VALUES(13,2,5006,'{"service":{"do":"replace","part":"ac-relay","grams":null}}');
INSERT INTO "steps" VALUES(14,2,5006,'{"bay":{"do":"fast-forward","seconds":250.0}}');
CREATE TABLE students (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        seat TEXT NOT NULL,
        may_rejoin INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "students" VALUES(1,'Ada','ada',0);
CREATE INDEX jobs_by_student ON jobs (student_id);
CREATE INDEX steps_by_job ON steps (job_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('students',1);
INSERT INTO "sqlite_sequence" VALUES('jobs',2);
COMMIT;
