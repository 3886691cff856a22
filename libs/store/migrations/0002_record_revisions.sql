CREATE TABLE `applied_settings` (
	`name` varchar(64) NOT NULL,
	`record_id` bigint unsigned NOT NULL,
	`fields` longtext NOT NULL,
	CONSTRAINT `applied_settings_name` PRIMARY KEY(`name`)
);
--> statement-breakpoint
ALTER TABLE `agents` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `data_sources` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `examples` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `knowledge_bases` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `knowledge_chunks` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `knowledge_documents` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `mcp_tools` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `models` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `pins` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `providers` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `reports` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `roles` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `sessions` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `tenants` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `users` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `workflows` ADD `record_revision` int DEFAULT 1 NOT NULL;--> statement-breakpoint
-- An agent with no data source used the one named `agent`. That link is now stored.
UPDATE `agents` JOIN `data_sources` ON `data_sources`.`tenant_id` = `agents`.`tenant_id` AND `data_sources`.`name` = 'agent'
SET `agents`.`data_source_id` = `data_sources`.`id`
WHERE `agents`.`data_source_id` IS NULL;
