BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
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
CREATE TABLE image (
	id INTEGER NOT NULL, 
	profile_id INTEGER NOT NULL, 
	detection_id INTEGER, 
	path VARCHAR NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id), 
	FOREIGN KEY(detection_id) REFERENCES detection (id)
);
INSERT INTO "image" VALUES(1,1,NULL,'evidence/2027-01-02/1-overview.jpg');
INSERT INTO "image" VALUES(2,2,NULL,'evidence/2027-01-02/2-overview.jpg');
INSERT INTO "image" VALUES(3,2,2,'evidence/2027-01-02/2-1.jpg');
INSERT INTO "image" VALUES(4,3,NULL,'evidence/2027-01-02/3-overview.jpg');
INSERT INTO "image" VALUES(5,4,NULL,'evidence/2027-01-02/4-overview.jpg');
CREATE TABLE profile (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	part_id VARCHAR NOT NULL, 
	started_at DATETIME NOT NULL, 
	source VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	device VARCHAR NOT NULL, 
	thresholds JSON NOT NULL
, calibration JSON, coverage VARCHAR, plc_part_id INTEGER, shadow BOOLEAN, recipe_id INTEGER REFERENCES recipe (id));
INSERT INTO "profile" VALUES(1,'SIM-0-1','2027-01-02 16:42:09.704772','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1);
INSERT INTO "profile" VALUES(2,'SIM-0-2','2027-01-02 16:42:10.150894','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1);
INSERT INTO "profile" VALUES(3,'SIM-0-3','2027-01-02 16:42:10.271377','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1);
INSERT INTO "profile" VALUES(4,'SIM-0-4','2027-01-02 16:42:10.428888','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}','{"faces": {"top": {"mm_per_px": 0.1, "settings": {}}}}','measured',0,0,1);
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
INSERT INTO "signal" VALUES(1,1,'2027-01-02 16:42:10.120150','shown',1,'uninspected',32);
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
INSERT INTO "verdict" VALUES(1,'2027-01-02 16:42:10.110640','pass','no defect found',2,1184,480,105.9,0,0,0);
INSERT INTO "verdict" VALUES(2,'2027-01-02 16:42:10.238082','pass','within limits: dirt_spot, 2.6 mm, score 0.89, on top at 83 mm: tolerated',2,1184,480,106.4,0,1,3);
INSERT INTO "verdict" VALUES(3,'2027-01-02 16:42:10.352852','pass','no defect found',2,1184,480,106.6,0,0,0);
INSERT INTO "verdict" VALUES(4,'2027-01-02 16:42:10.687215','pass','no defect found',2,1184,480,102.4,0,0,0);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('profile',4);
COMMIT;
