BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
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
	crop VARCHAR, 
	PRIMARY KEY (id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "detection" VALUES(1,1,0,'transverse_dent',0.1185,272.0,73.2,328.9,128.7,NULL);
INSERT INTO "detection" VALUES(3,2,0,'scratch',0.2747,13.0,121.9,863.9,161.7,NULL);
INSERT INTO "detection" VALUES(10,3,1,'dirt_spot',0.8482,495.4,119.6,509.6,133.5,'evidence/2027-01-02/3-1.jpg');
INSERT INTO "detection" VALUES(11,3,1,'transverse_dent',0.6333,64.5,0.0,251.5,65.4,'evidence/2027-01-02/3-2.jpg');
INSERT INTO "detection" VALUES(12,3,0,'transverse_dent',0.5836,636.5,0.0,816.9,60.6,NULL);
CREATE TABLE profile (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	part_id VARCHAR NOT NULL, 
	started_at DATETIME NOT NULL, 
	source VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	device VARCHAR NOT NULL, 
	thresholds JSON NOT NULL
);
INSERT INTO "profile" VALUES(1,'SIM-2-1','2027-01-02 12:18:51.612191','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}');
INSERT INTO "profile" VALUES(2,'SIM-2-2','2027-01-02 12:18:51.664617','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}');
INSERT INTO "profile" VALUES(3,'SIM-2-3','2027-01-02 12:18:51.710152','simulated','starter.alusight (053933db05f9)','CPU (AMD EPYC), INT8','{"impact": 0.59, "powder_bulge": 0.59, "dirt_spot": 0.59, "coating_crack": 0.65, "transverse_dent": 0.59, "scratch": 0.8}');
CREATE TABLE verdict (
	profile_id INTEGER NOT NULL, 
	ended_at DATETIME NOT NULL, 
	verdict VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	frames INTEGER NOT NULL, 
	length_px INTEGER NOT NULL, 
	height_px INTEGER NOT NULL, 
	overview VARCHAR, 
	PRIMARY KEY (profile_id), 
	FOREIGN KEY(profile_id) REFERENCES profile (id)
);
INSERT INTO "verdict" VALUES(1,'2027-01-02 12:18:51.658160','pass','no defect found',3,864,240,'evidence/2027-01-02/1-overview.jpg');
INSERT INTO "verdict" VALUES(2,'2027-01-02 12:18:51.706916','pass','no defect found',3,864,240,'evidence/2027-01-02/2-overview.jpg');
INSERT INTO "verdict" VALUES(3,'2027-01-02 12:18:51.754242','reject','dirt_spot, score 0.85, 14 × 14 px, and 1 more defect',3,864,240,'evidence/2027-01-02/3-overview.jpg');
CREATE INDEX ix_profile_started_at ON profile (started_at);
CREATE INDEX ix_profile_part_id ON profile (part_id);
CREATE INDEX ix_detection_profile_id ON detection (profile_id);
CREATE TRIGGER profile_is_never_edited BEFORE UPDATE ON profile BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER verdict_is_never_edited BEFORE UPDATE ON verdict BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
CREATE TRIGGER detection_is_never_edited BEFORE UPDATE ON detection BEGIN SELECT RAISE(ABORT, 'records are never edited'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('profile',3);
COMMIT;
