ALTER TABLE `users` ADD `embed_issuer_id` bigint unsigned;--> statement-breakpoint
ALTER TABLE `users` ADD `embed_id` varchar(43) COLLATE utf8mb4_bin;--> statement-breakpoint
ALTER TABLE `users` ADD `embed_agent_ids` longtext;--> statement-breakpoint
ALTER TABLE `users` ADD CONSTRAINT `users_embed` UNIQUE(`tenant_id`,`embed_id`);