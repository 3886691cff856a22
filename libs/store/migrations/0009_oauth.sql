CREATE TABLE `mcp_credentials` (
	`id` bigint unsigned NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`sealed_credentials` mediumtext,
	CONSTRAINT `mcp_credentials_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `oauth_grants` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`record_revision` int NOT NULL DEFAULT 1,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`login_epoch` int NOT NULL,
	`client_id` text NOT NULL,
	`client_name` varchar(200) NOT NULL,
	`redirect_uri` text NOT NULL,
	`family_digest` varchar(43) COLLATE utf8mb4_bin NOT NULL,
	`refresh_digest` varchar(43) COLLATE utf8mb4_bin NOT NULL,
	`access_digest` varchar(43) COLLATE utf8mb4_bin NOT NULL,
	`access_expire_time` datetime(3) NOT NULL,
	`expire_time` datetime(3) NOT NULL,
	CONSTRAINT `oauth_grants_id` PRIMARY KEY(`id`),
	CONSTRAINT `oauth_grants_family` UNIQUE(`family_digest`),
	CONSTRAINT `oauth_grants_access` UNIQUE(`access_digest`)
);
--> statement-breakpoint
CREATE INDEX `oauth_grants_owner` ON `oauth_grants` (`tenant_id`,`user_id`);--> statement-breakpoint
CREATE INDEX `oauth_grants_expiry` ON `oauth_grants` (`expire_time`);