ALTER TABLE `agents` ADD `fallback_model_id` bigint unsigned;--> statement-breakpoint
ALTER TABLE `models` ADD `protocol` varchar(20);--> statement-breakpoint
ALTER TABLE `models` ADD `context_tokens` int;--> statement-breakpoint
ALTER TABLE `models` ADD `sealed_headers` text;--> statement-breakpoint
ALTER TABLE `removed_runs` ADD `cached_input_tokens` int DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `runs` ADD `cached_input_tokens` int DEFAULT 0 NOT NULL;