BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('3');
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	who VARCHAR, 
	act VARCHAR NOT NULL, 
	subject VARCHAR NOT NULL, 
	detail JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit" VALUES(1,'2027-01-02 16:42:35.833538','qa','engineer','qa','{"change": "added"}');
INSERT INTO "audit" VALUES(2,'2027-01-02 16:42:35.984378','qa','review','2','{"action": "false_alarm", "class_name": "dirt_spot", "frame_id": 4, "why": "dust"}');
INSERT INTO "audit" VALUES(3,'2027-01-02 16:42:36.028947','qa','review','2','{"action": "drawn", "class_name": "\u810f\u70b9", "frame_id": 4}');
INSERT INTO "audit" VALUES(4,'2027-01-02 16:42:36.050222','qa','review','2','{"action": "pinned", "frame_id": 4}');
INSERT INTO "audit" VALUES(5,'2027-01-02 16:42:36.086786','qa','override','2','{"verdict": "pass", "why": "dust"}');
CREATE TABLE detection (
	id INTEGER NOT NULL, 
	profile_id INTEGER NOT NULL, 
	is_defect BOOLEAN NOT NULL, 
	class_name VARCHAR NOT NULL, 
	score DOUBLE NOT NULL, 
	x0_px DOUBLE NOT NULL, 
	y0_px DOUBLE NOT NULL, 
	x1_px DOUBLE NOT NULL, 
	y1_px DOUBLE NOT NULL, 
	face VARCHAR, outcome VARCHAR, rule VARCHAR, x0_mm DOUBLE, y0_mm DOUBLE, x1_mm DOUBLE, y1_mm DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "detection" VALUES(1,1,0,'scratch',0.1343,36.2,314.6,1160.3,379.3,'top',NULL,NULL,-5.08,31.46,107.33,37.93);
INSERT INTO "detection" VALUES(2,2,1,'dirt_spot',0.8865,854.7,285.1,880.4,311.2,'top','tolerated','tolerated',82.87,28.51,85.44,31.12);
INSERT INTO "detection" VALUES(3,2,0,'scratch',0.1902,364.0,128.1,968.4,175.6,'top',NULL,NULL,33.8,12.81,94.24,17.56);
INSERT INTO "detection" VALUES(4,2,0,'impact',0.1393,854.8,286.0,880.6,311.6,'top',NULL,NULL,82.88,28.6,85.46,31.16);
INSERT INTO "detection" VALUES(5,2,0,'scratch',0.1269,59.0,269.6,815.1,298.9,'top',NULL,NULL,3.3,26.96,78.91,29.89);
INSERT INTO "detection" VALUES(6,4,0,'transverse_dent',0.2262,847.2,0.0,1148.3,292.2,'top',NULL,NULL,75.82,0.0,105.93,29.22);
INSERT INTO "detection" VALUES(7,4,0,'scratch',0.1929,137.4,329.5,1051.9,378.8,'top',NULL,NULL,4.84,32.95,96.29,37.88);
CREATE TABLE digest (
	profile_id INTEGER NOT NULL, 
	started_us INTEGER NOT NULL, 
	source VARCHAR NOT NULL, 
	verdict VARCHAR NOT NULL, 
	final VARCHAR, 
	check_bar BOOLEAN NOT NULL, 
	reviewed BOOLEAN NOT NULL, 
	overridden BOOLEAN NOT NULL, 
	shift VARCHAR, 
	lot VARCHAR, 
	die VARCHAR, 
	"order" VARCHAR, 
	recipe VARCHAR, 
	classes VARCHAR NOT NULL, 
	spots VARCHAR NOT NULL, 
	PRIMARY KEY (profile_id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "digest" VALUES(1,1798908146274116,'simulated','pass','pass',0,0,0,'B',NULL,NULL,NULL,'rail','','');
INSERT INTO "digest" VALUES(2,1798908146974649,'simulated','pass','pass',0,1,1,'B',NULL,NULL,NULL,'rail','dirt_spot脏点','AgAqACoB');
INSERT INTO "digest" VALUES(3,1798908147189070,'simulated','pass','pass',0,0,0,'B',NULL,NULL,NULL,'rail','','');
INSERT INTO "digest" VALUES(4,1798908147558720,'simulated','pass','pass',0,0,0,'B',NULL,NULL,NULL,'rail','','');
CREATE TABLE engineer (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	password_hash VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "engineer" VALUES(1,'qa','scrypt$32768$8$3$62770d9c1d68243a1e7e14a57ef12808$cf55e09459f9cfb2b3c21cb34fd940cb3ad8ee25456cd48e393391c731e91a0f50867fe89ba8b34fa51089e633e6d3e1ed72198b4dd3f107953da4018bc92c6c');
CREATE TABLE frame (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	profile_id INTEGER NOT NULL, 
	face VARCHAR NOT NULL, 
	path VARCHAR NOT NULL, 
	from_mm DOUBLE NOT NULL, 
	mm_per_px DOUBLE NOT NULL, 
	width_px INTEGER NOT NULL, 
	height_px INTEGER NOT NULL, 
	size INTEGER NOT NULL, 
	boxes JSON NOT NULL, 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "frame" VALUES(1,1,'top','frames/0/1-83d4081b7fe2.jpg',-8.70000000000000106581e+00,0.1,640,480,69794,'[]');
INSERT INTO "frame" VALUES(2,1,'top','frames/0/1-87deb4930968.jpg',45.7,0.1,640,480,69778,'[]');
INSERT INTO "frame" VALUES(3,2,'top','frames/0/2-20b7252c7861.jpg',-2.6,0.1,640,480,57733,'[]');
INSERT INTO "frame" VALUES(4,2,'top','frames/0/2-d08fcec2b1fa.jpg',5.18000000000000042615e+01,0.1,640,480,58849,'[[311, 285, 336, 311]]');
INSERT INTO "frame" VALUES(5,3,'top','frames/0/3-a7a3e2aaf628.jpg',-1.8,0.1,640,480,64483,'[]');
INSERT INTO "frame" VALUES(6,3,'top','frames/0/3-a9a98a0bbb9e.jpg',52.6,0.1,640,480,65459,'[]');
INSERT INTO "frame" VALUES(7,4,'top','frames/0/4-d223d79b8093.jpg',-8.9,0.1,640,480,48694,'[]');
INSERT INTO "frame" VALUES(8,4,'top','frames/0/4-8368bd2aed33.jpg',45.5,0.1,640,480,48605,'[]');
CREATE TABLE image (
	id INTEGER NOT NULL, 
	profile_id INTEGER NOT NULL, 
	detection_id INTEGER, 
	path VARCHAR NOT NULL, size INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id), 
	FOREIGN KEY(detection_id) REFERENCES detection (id)
);
INSERT INTO "image" VALUES(1,1,NULL,'evidence/2027-01-02/1-overview.jpg',91826);
INSERT INTO "image" VALUES(2,2,NULL,'evidence/2027-01-02/2-overview.jpg',73977);
INSERT INTO "image" VALUES(3,2,2,'evidence/2027-01-02/2-1.jpg',5194);
INSERT INTO "image" VALUES(4,3,NULL,'evidence/2027-01-02/3-overview.jpg',84296);
INSERT INTO "image" VALUES(5,4,NULL,'evidence/2027-01-02/4-overview.jpg',60270);
CREATE TABLE kind (
	id INTEGER NOT NULL, 
	class_name VARCHAR NOT NULL, 
	face VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "kind" VALUES(1,'dirt_spot','top');
INSERT INTO "kind" VALUES(2,'脏点','top');
CREATE TABLE override (
	id INTEGER NOT NULL, 
	profile_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	who VARCHAR NOT NULL, 
	why VARCHAR NOT NULL, 
	verdict VARCHAR NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "override" VALUES(1,2,'2027-01-02 16:42:36.073246','qa','dust','pass');
CREATE TABLE profile (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	part_id VARCHAR NOT NULL, 
	started_at DATETIME NOT NULL, 
	source VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	device VARCHAR NOT NULL, 
	thresholds JSON NOT NULL
, calibration JSON, coverage VARCHAR, plc_part_id INTEGER, shadow BOOLEAN, recipe_id INTEGER REFERENCES recipe (id), shift VARCHAR, lot VARCHAR, die VARCHAR, "order" VARCHAR, check_bar BOOLEAN);
INSERT INTO "profile" VALUES(1,'SIM-0-1','2027-01-02 16:42:26.274116','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1,'B',NULL,NULL,NULL,0);
INSERT INTO "profile" VALUES(2,'SIM-0-2','2027-01-02 16:42:26.974649','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1,'B',NULL,NULL,NULL,0);
INSERT INTO "profile" VALUES(3,'SIM-0-3','2027-01-02 16:42:27.189070','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1,'B',NULL,NULL,NULL,0);
INSERT INTO "profile" VALUES(4,'SIM-0-4','2027-01-02 16:42:27.558720','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1,'B',NULL,NULL,NULL,0);
CREATE TABLE recipe (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	text VARCHAR NOT NULL, 
	taught VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "recipe" VALUES(1,'rail',1,'number = 1
[[rules]]
class = "dirt_spot"
reject_above_mm = 3
','');
CREATE TABLE review (
	id INTEGER NOT NULL, 
	profile_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	who VARCHAR NOT NULL, 
	why VARCHAR NOT NULL, 
	action VARCHAR NOT NULL, 
	frame_id INTEGER, 
	detection_id INTEGER, 
	drawn VARCHAR, 
	class_name VARCHAR, 
	face VARCHAR, 
	x0_mm DOUBLE, 
	y0_mm DOUBLE, 
	x1_mm DOUBLE, 
	y1_mm DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id), 
	FOREIGN KEY(frame_id) REFERENCES frame (id), 
	FOREIGN KEY(detection_id) REFERENCES detection (id)
);
INSERT INTO "review" VALUES(1,2,'2027-01-02 16:42:35.961016','qa','dust','false_alarm',4,2,NULL,'dirt_spot','top',82.87,28.51,85.44,31.12);
INSERT INTO "review" VALUES(2,2,'2027-01-02 16:42:36.021310','qa','','drawn',4,NULL,'k1','脏点','top',82.87,28.51,85.44,31.12);
INSERT INTO "review" VALUES(3,2,'2027-01-02 16:42:36.049056','qa','','pinned',4,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE signal (
	id INTEGER NOT NULL, 
	profile_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	event VARCHAR NOT NULL, 
	number INTEGER, 
	verdict VARCHAR NOT NULL, 
	code INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "signal" VALUES(1,1,'2027-01-02 16:42:26.924881','shown',1,'uninspected',32);
CREATE TABLE verdict (
	profile_id INTEGER NOT NULL, 
	ended_at DATETIME NOT NULL, 
	verdict VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	frames INTEGER NOT NULL, 
	length_px INTEGER NOT NULL, 
	height_px INTEGER NOT NULL, 
	length_mm DOUBLE, code INTEGER, defect_count INTEGER, worst_class INTEGER, 
	PRIMARY KEY (profile_id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "verdict" VALUES(1,'2027-01-02 16:42:26.886726','pass','no defect found',2,1184,480,105.9,0,0,0);
INSERT INTO "verdict" VALUES(2,'2027-01-02 16:42:27.090403','pass','within limits: dirt_spot, 2.6 mm, score 0.89, on top at 83 mm: tolerated',2,1184,480,106.4,0,1,3);
INSERT INTO "verdict" VALUES(3,'2027-01-02 16:42:27.462920','pass','no defect found',2,1184,480,106.6,0,0,0);
INSERT INTO "verdict" VALUES(4,'2027-01-02 16:42:27.815306','pass','no defect found',2,1184,480,102.4,0,0,0);
CREATE INDEX ix_profile_part_id ON profile (part_id);
CREATE INDEX ix_profile_started_at ON profile (started_at);
CREATE INDEX ix_detection_profile_id ON detection (profile_id);
CREATE TRIGGER profile_is_never_edited BEFORE UPDATE ON profile BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER verdict_is_never_edited BEFORE UPDATE ON verdict BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER detection_is_never_edited BEFORE UPDATE ON detection BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE INDEX ix_image_profile_id ON image (profile_id);
CREATE INDEX ix_signal_profile_id ON signal (profile_id);
CREATE TRIGGER recipe_is_never_edited BEFORE UPDATE ON recipe BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER image_is_never_edited BEFORE UPDATE ON image BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER signal_is_never_edited BEFORE UPDATE ON signal BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE INDEX ix_frame_profile_id ON frame (profile_id);
CREATE TRIGGER frame_is_never_edited BEFORE UPDATE ON frame BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE INDEX ix_review_profile_id ON review (profile_id);
CREATE INDEX ix_review_frame_id ON review (frame_id);
CREATE TRIGGER review_is_never_edited BEFORE UPDATE ON review BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE INDEX ix_override_profile_id ON override (profile_id);
CREATE TRIGGER override_is_never_edited BEFORE UPDATE ON override BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE INDEX ix_audit_act ON audit (act);
CREATE TRIGGER audit_is_never_edited BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER engineer_is_never_edited BEFORE UPDATE ON engineer BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER kind_is_never_edited BEFORE UPDATE ON kind BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('profile',4);
INSERT INTO "sqlite_sequence" VALUES('frame',8);
COMMIT;
