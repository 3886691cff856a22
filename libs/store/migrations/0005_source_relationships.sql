CREATE TABLE `source_references` (
	`data_source_id` bigint unsigned NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`digest` varchar(64) COLLATE utf8mb4_bin NOT NULL,
	`content` longtext NOT NULL,
	CONSTRAINT `source_references_data_source_id` PRIMARY KEY(`data_source_id`)
);
--> statement-breakpoint
ALTER TABLE `data_sources` ADD `relationships` longtext DEFAULT ('[]') NOT NULL;