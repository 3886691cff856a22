CREATE TABLE `access_value_chunks` (
	`data_source_id` bigint unsigned NOT NULL,
	`digest` varchar(22) COLLATE utf8mb4_bin NOT NULL,
	`access_values` longtext NOT NULL,
	CONSTRAINT `access_value_chunks_data_source_id_digest_pk` PRIMARY KEY(`data_source_id`,`digest`)
);
--> statement-breakpoint
ALTER TABLE `data_sources` ADD `allowed_credential_columns` longtext DEFAULT ('[]') NOT NULL;--> statement-breakpoint
ALTER TABLE `access_value_chunks` ADD CONSTRAINT `access_value_chunks_data_source_id_data_sources_id_fk` FOREIGN KEY (`data_source_id`) REFERENCES `data_sources`(`id`) ON DELETE cascade ON UPDATE no action;