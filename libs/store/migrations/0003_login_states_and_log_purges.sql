CREATE TABLE `login_states` (
	`digest` varchar(43) COLLATE utf8mb4_bin NOT NULL,
	`is_revoked` boolean NOT NULL DEFAULT false,
	`epoch` int,
	`expire_time` datetime(3) NOT NULL,
	CONSTRAINT `login_states_digest` PRIMARY KEY(`digest`)
);
--> statement-breakpoint
CREATE TABLE `pending_log_purges` (
	`run_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	CONSTRAINT `pending_log_purges_run_id` PRIMARY KEY(`run_id`)
);
--> statement-breakpoint
CREATE TABLE `write_probes` (
	`id` int NOT NULL,
	`update_time` datetime(3) NOT NULL,
	CONSTRAINT `write_probes_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
ALTER TABLE `users` ADD `last_sign_on_time` datetime(3);--> statement-breakpoint
CREATE INDEX `login_states_expiry` ON `login_states` (`expire_time`);--> statement-breakpoint
UPDATE `users` SET `last_sign_on_time` = UTC_TIMESTAMP(3) WHERE `sso_id` IS NOT NULL;--> statement-breakpoint
INSERT INTO `pending_log_purges` (`run_id`) SELECT `id` FROM `removed_runs`;
