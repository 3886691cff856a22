CREATE TABLE `agents` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`agent_name` varchar(200) NOT NULL,
	`agent_describe` varchar(500),
	`agent_show` varchar(255),
	`system_prompt` mediumtext,
	`model_id` bigint unsigned,
	`enable_thinking` char(1) NOT NULL DEFAULT '0',
	`data_source_id` bigint unsigned,
	`allowed_tables` longtext,
	`report_ids` longtext NOT NULL,
	`reader_first` boolean NOT NULL DEFAULT false,
	`reports_only` boolean NOT NULL DEFAULT false,
	`mcp_tool_ids` longtext NOT NULL,
	`mcp_functions` longtext,
	`skill_names` longtext NOT NULL,
	`knowledge_ids` longtext NOT NULL,
	`require_grounding` boolean NOT NULL DEFAULT false,
	`roles` longtext NOT NULL,
	`suggested_questions` longtext NOT NULL,
	`status` char(1) NOT NULL DEFAULT '0',
	`remark` varchar(500),
	CONSTRAINT `agents_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `api_keys` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`name` varchar(200) NOT NULL,
	`digest` varchar(43) COLLATE utf8mb4_bin NOT NULL,
	`prefix` varchar(16) NOT NULL,
	`expire_time` datetime(3),
	CONSTRAINT `api_keys_id` PRIMARY KEY(`id`),
	CONSTRAINT `api_keys_digest` UNIQUE(`digest`)
);
--> statement-breakpoint
CREATE TABLE `approvals` (
	`call_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`run_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`verdict` varchar(10),
	`trace_context` longtext NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`expire_time` datetime(3) NOT NULL,
	`decide_time` datetime(3),
	CONSTRAINT `approvals_call_id` PRIMARY KEY(`call_id`)
);
--> statement-breakpoint
CREATE TABLE `audit_entries` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`actor_id` bigint unsigned,
	`action` varchar(64) NOT NULL,
	`target` varchar(255) NOT NULL,
	`outcome` varchar(16) NOT NULL,
	`detail` longtext NOT NULL,
	`create_time` datetime(3) NOT NULL,
	CONSTRAINT `audit_entries_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `citations` (
	`run_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`number` int NOT NULL,
	`doc_id` bigint unsigned NOT NULL,
	`source` longtext NOT NULL,
	CONSTRAINT `citations_run_id_number_pk` PRIMARY KEY(`run_id`,`number`)
);
--> statement-breakpoint
CREATE TABLE `data_sources` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`name` varchar(200) NOT NULL,
	`url` varchar(1000) NOT NULL,
	`username` varchar(200) NOT NULL,
	`sealed_password` text,
	`allowed_tables` longtext NOT NULL,
	`policies` longtext NOT NULL,
	`timezone` varchar(64) NOT NULL DEFAULT 'UTC',
	`max_rows` int NOT NULL DEFAULT 1000,
	`export_max_rows` int NOT NULL DEFAULT 1000000,
	`timeout_seconds` int NOT NULL DEFAULT 30,
	`sample_values` boolean NOT NULL DEFAULT true,
	`descriptions` longtext NOT NULL,
	`catalogue_version` int NOT NULL DEFAULT 0,
	`trusted` boolean NOT NULL DEFAULT false,
	CONSTRAINT `data_sources_id` PRIMARY KEY(`id`),
	CONSTRAINT `data_sources_name` UNIQUE(`tenant_id`,`name`)
);
--> statement-breakpoint
CREATE TABLE `examples` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`data_source_id` bigint unsigned NOT NULL,
	`question` varchar(1000) NOT NULL,
	`sql` text NOT NULL,
	CONSTRAINT `examples_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `history_versions` (
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`version` bigint unsigned NOT NULL,
	CONSTRAINT `history_versions_tenant_id` PRIMARY KEY(`tenant_id`)
);
--> statement-breakpoint
CREATE TABLE `knowledge_bases` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`name` varchar(200) NOT NULL,
	`description` varchar(1000),
	`share` tinyint NOT NULL DEFAULT 0,
	`separator` varchar(50),
	`text_block_size` int NOT NULL DEFAULT 1000,
	`overlap_char` int NOT NULL DEFAULT 50,
	`retrieve_limit` int NOT NULL DEFAULT 10,
	`similarity_threshold` double NOT NULL DEFAULT 0.5,
	`embedding_model` varchar(200),
	`enable_hybrid` tinyint NOT NULL DEFAULT 1,
	`hybrid_alpha` double NOT NULL DEFAULT 0.5,
	`enable_rerank` tinyint NOT NULL DEFAULT 0,
	`rerank_model` varchar(200),
	`rerank_top_n` int,
	`rerank_score_threshold` double,
	`remark` varchar(500),
	`revision` int NOT NULL DEFAULT 0,
	`last_removal` int NOT NULL DEFAULT 0,
	CONSTRAINT `knowledge_bases_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `knowledge_chunks` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`knowledge_id` bigint unsigned NOT NULL,
	`doc_id` bigint unsigned NOT NULL,
	`idx` int NOT NULL,
	`content` text NOT NULL,
	`page` int,
	`section` varchar(500),
	`remark` varchar(500),
	`embedding` mediumblob,
	`embedding_key` varchar(32) COLLATE utf8mb4_bin,
	CONSTRAINT `knowledge_chunks_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `knowledge_documents` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`knowledge_id` bigint unsigned NOT NULL,
	`name` varchar(255) NOT NULL,
	`type` varchar(20) NOT NULL,
	`size` int NOT NULL,
	`sha256` char(64) NOT NULL,
	`status` tinyint NOT NULL DEFAULT 0,
	`progress` tinyint NOT NULL DEFAULT 0,
	`failure_reason` varchar(1000),
	`fragment_count` int NOT NULL DEFAULT 0,
	`remark` varchar(500),
	`task` enum('parse','embed'),
	`ticket` int NOT NULL DEFAULT 0,
	`revision` int NOT NULL DEFAULT 0,
	CONSTRAINT `knowledge_documents_id` PRIMARY KEY(`id`),
	CONSTRAINT `knowledge_documents_content` UNIQUE(`knowledge_id`,`sha256`)
);
--> statement-breakpoint
CREATE TABLE `knowledge_files` (
	`document_id` bigint unsigned NOT NULL,
	`part` int NOT NULL,
	`bytes` mediumblob NOT NULL,
	CONSTRAINT `knowledge_files_document_id_part_pk` PRIMARY KEY(`document_id`,`part`)
);
--> statement-breakpoint
CREATE TABLE `mcp_tools` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`name` varchar(200) NOT NULL,
	`description` text,
	`type` enum('LOCAL','REMOTE','BUILTIN') NOT NULL,
	`status` enum('ENABLED','DISABLED') NOT NULL DEFAULT 'ENABLED',
	`sealed_config` mediumtext,
	`address` text,
	`auto_approve` longtext NOT NULL,
	`timeout_seconds` int NOT NULL DEFAULT 60,
	`trusted` boolean NOT NULL DEFAULT false,
	CONSTRAINT `mcp_tools_id` PRIMARY KEY(`id`),
	CONSTRAINT `mcp_tools_name` UNIQUE(`tenant_id`,`type`,`name`)
);
--> statement-breakpoint
CREATE TABLE `models` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`category` varchar(20) NOT NULL DEFAULT 'chat',
	`model_name` varchar(200) NOT NULL,
	`model_describe` varchar(500),
	`model_show` varchar(255),
	`model_dimension` int,
	`provider_code` varchar(50) NOT NULL,
	`api_host` varchar(500) NOT NULL,
	`sealed_key` text,
	`extra_body` longtext NOT NULL,
	`trusted` boolean NOT NULL DEFAULT false,
	`remark` varchar(500),
	CONSTRAINT `models_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `pins` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`title` varchar(255) NOT NULL,
	`data_source_id` bigint unsigned NOT NULL,
	`agent_id` bigint unsigned,
	`sql` mediumtext NOT NULL,
	`from_report` boolean NOT NULL,
	`units` longtext NOT NULL,
	`spec` longtext,
	CONSTRAINT `pins_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `providers` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`provider_name` varchar(200) NOT NULL,
	`provider_code` varchar(50) NOT NULL,
	`provider_icon` varchar(255),
	`provider_desc` varchar(500),
	`api_host` varchar(500),
	`trusted` boolean NOT NULL DEFAULT false,
	`status` char(1) NOT NULL DEFAULT '0',
	`sort_order` int NOT NULL DEFAULT 0,
	`remark` varchar(500),
	CONSTRAINT `providers_id` PRIMARY KEY(`id`),
	CONSTRAINT `providers_code` UNIQUE(`tenant_id`,`provider_code`)
);
--> statement-breakpoint
CREATE TABLE `removed_agents` (
	`id` bigint unsigned NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`agent_name` varchar(200) NOT NULL,
	`allowed_tables` longtext,
	`roles` longtext NOT NULL,
	CONSTRAINT `removed_agents_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `removed_runs` (
	`id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`agent_id` bigint unsigned,
	`model_calls` int NOT NULL,
	`input_tokens` int NOT NULL,
	`output_tokens` int NOT NULL,
	`create_time` datetime(3) NOT NULL,
	CONSTRAINT `removed_runs_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `reports` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`name` varchar(200) NOT NULL,
	`data_source_id` bigint unsigned NOT NULL,
	`definition` longtext NOT NULL,
	CONSTRAINT `reports_id` PRIMARY KEY(`id`),
	CONSTRAINT `reports_name` UNIQUE(`tenant_id`,`name`)
);
--> statement-breakpoint
CREATE TABLE `result_parts` (
	`result_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`position` int NOT NULL,
	`text` mediumtext NOT NULL,
	CONSTRAINT `result_parts_result_id_position_pk` PRIMARY KEY(`result_id`,`position`)
);
--> statement-breakpoint
CREATE TABLE `results` (
	`id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`run_id` varchar(32) COLLATE utf8mb4_bin,
	`data_source_id` bigint unsigned,
	`agent_id` bigint unsigned,
	`data` longtext NOT NULL,
	`query` longtext,
	`stamps` longtext NOT NULL,
	`create_time` datetime(3) NOT NULL,
	CONSTRAINT `results_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `roles` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`role_key` varchar(64) NOT NULL,
	`role_name` varchar(200) NOT NULL,
	`permissions` longtext NOT NULL,
	`remark` varchar(500),
	CONSTRAINT `roles_id` PRIMARY KEY(`id`),
	CONSTRAINT `roles_key` UNIQUE(`tenant_id`,`role_key`)
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`number` bigint unsigned AUTO_INCREMENT NOT NULL,
	`id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`session_id` bigint unsigned NOT NULL,
	`request_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
	`active_session_id` bigint unsigned,
	`agent_id` bigint unsigned,
	`workflow` longtext,
	`model_name` varchar(200),
	`trace_id` char(32) NOT NULL,
	`status` enum('running','completed','failed','cancelled') NOT NULL DEFAULT 'running',
	`cancel_requested` boolean NOT NULL DEFAULT false,
	`has_acted` boolean NOT NULL DEFAULT false,
	`question` mediumtext NOT NULL,
	`job` longtext,
	`answer` longtext,
	`parts` longtext,
	`error` longtext,
	`steps` longtext,
	`recollection` longtext,
	`turn_digest` varchar(43) COLLATE utf8mb4_bin,
	`stamps` longtext,
	`model_calls` int NOT NULL DEFAULT 0,
	`input_tokens` int NOT NULL DEFAULT 0,
	`output_tokens` int NOT NULL DEFAULT 0,
	`create_time` datetime(3) NOT NULL,
	`finish_time` datetime(3),
	CONSTRAINT `runs_number` PRIMARY KEY(`number`),
	CONSTRAINT `runs_id` UNIQUE(`id`),
	CONSTRAINT `runs_request` UNIQUE(`session_id`,`request_id`),
	CONSTRAINT `runs_active` UNIQUE(`active_session_id`)
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`user_id` bigint unsigned NOT NULL,
	`session_title` varchar(255) NOT NULL DEFAULT '',
	`session_content` mediumtext,
	`remark` varchar(500),
	`conversation_id` varchar(64),
	CONSTRAINT `sessions_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `tenants` (
	`id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`company_name` varchar(200) NOT NULL,
	`remark` varchar(500),
	`status` char(1) NOT NULL DEFAULT '0',
	`version` int NOT NULL DEFAULT 1,
	CONSTRAINT `tenants_id` PRIMARY KEY(`id`)
);
--> statement-breakpoint
CREATE TABLE `users` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`user_name` varchar(200) NOT NULL,
	`nick_name` varchar(200),
	`email` varchar(254),
	`remark` varchar(500),
	`password_hash` varchar(200),
	`sso_id` varchar(43) COLLATE utf8mb4_bin,
	`roles` longtext NOT NULL,
	`attributes` longtext NOT NULL,
	`operator` boolean NOT NULL DEFAULT false,
	`status` char(1) NOT NULL DEFAULT '0',
	`login_epoch` int NOT NULL DEFAULT 0,
	`kept_login` varchar(43) COLLATE utf8mb4_bin,
	CONSTRAINT `users_id` PRIMARY KEY(`id`),
	CONSTRAINT `users_name` UNIQUE(`tenant_id`,`user_name`),
	CONSTRAINT `users_sso` UNIQUE(`tenant_id`,`sso_id`)
);
--> statement-breakpoint
CREATE TABLE `workflows` (
	`id` bigint unsigned AUTO_INCREMENT NOT NULL,
	`tenant_id` varchar(20) COLLATE utf8mb4_bin NOT NULL,
	`create_time` datetime(3) NOT NULL,
	`update_time` datetime(3) NOT NULL,
	`name` varchar(200) NOT NULL,
	`description` varchar(500),
	`agent_id` bigint unsigned NOT NULL,
	`definition` longtext NOT NULL,
	`roles` longtext NOT NULL,
	`suggested_questions` longtext NOT NULL,
	`status` char(1) NOT NULL DEFAULT '0',
	CONSTRAINT `workflows_id` PRIMARY KEY(`id`),
	CONSTRAINT `workflows_name` UNIQUE(`tenant_id`,`name`)
);
--> statement-breakpoint
ALTER TABLE `citations` ADD CONSTRAINT `citations_run_id_runs_id_fk` FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE `citations` ADD CONSTRAINT `citations_doc_id_knowledge_documents_id_fk` FOREIGN KEY (`doc_id`) REFERENCES `knowledge_documents`(`id`) ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE `knowledge_chunks` ADD CONSTRAINT `knowledge_chunks_doc_id_knowledge_documents_id_fk` FOREIGN KEY (`doc_id`) REFERENCES `knowledge_documents`(`id`) ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE `knowledge_documents` ADD CONSTRAINT `knowledge_documents_knowledge_id_knowledge_bases_id_fk` FOREIGN KEY (`knowledge_id`) REFERENCES `knowledge_bases`(`id`) ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE `knowledge_files` ADD CONSTRAINT `knowledge_files_document_id_knowledge_documents_id_fk` FOREIGN KEY (`document_id`) REFERENCES `knowledge_documents`(`id`) ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE `result_parts` ADD CONSTRAINT `result_parts_result_id_results_id_fk` FOREIGN KEY (`result_id`) REFERENCES `results`(`id`) ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX `agents_recent` ON `agents` (`tenant_id`,`update_time`);--> statement-breakpoint
CREATE INDEX `agents_name` ON `agents` (`tenant_id`,`agent_name`);--> statement-breakpoint
CREATE INDEX `agents_created` ON `agents` (`tenant_id`,`create_time`);--> statement-breakpoint
CREATE INDEX `api_keys_owner` ON `api_keys` (`tenant_id`,`user_id`);--> statement-breakpoint
CREATE INDEX `approvals_run` ON `approvals` (`run_id`);--> statement-breakpoint
CREATE INDEX `approvals_open` ON `approvals` (`verdict`);--> statement-breakpoint
CREATE INDEX `audit_recent` ON `audit_entries` (`tenant_id`,`create_time`);--> statement-breakpoint
CREATE INDEX `audit_actor` ON `audit_entries` (`tenant_id`,`actor_id`,`create_time`);--> statement-breakpoint
CREATE INDEX `examples_source` ON `examples` (`tenant_id`,`data_source_id`);--> statement-breakpoint
CREATE INDEX `knowledge_bases_owner` ON `knowledge_bases` (`tenant_id`,`user_id`);--> statement-breakpoint
CREATE INDEX `knowledge_chunks_order` ON `knowledge_chunks` (`doc_id`,`idx`);--> statement-breakpoint
CREATE INDEX `knowledge_chunks_embedding` ON `knowledge_chunks` (`knowledge_id`,`embedding_key`);--> statement-breakpoint
CREATE INDEX `knowledge_documents_revision` ON `knowledge_documents` (`knowledge_id`,`revision`);--> statement-breakpoint
CREATE INDEX `knowledge_documents_task` ON `knowledge_documents` (`task`);--> statement-breakpoint
CREATE INDEX `models_name` ON `models` (`tenant_id`,`model_name`);--> statement-breakpoint
CREATE INDEX `pins_owner` ON `pins` (`user_id`);--> statement-breakpoint
CREATE INDEX `removed_runs_recent` ON `removed_runs` (`tenant_id`,`create_time`);--> statement-breakpoint
CREATE INDEX `results_run` ON `results` (`run_id`);--> statement-breakpoint
CREATE INDEX `runs_session` ON `runs` (`session_id`,`number`);--> statement-breakpoint
CREATE INDEX `runs_owner` ON `runs` (`user_id`,`number`);--> statement-breakpoint
CREATE INDEX `runs_turn` ON `runs` (`user_id`,`turn_digest`);--> statement-breakpoint
CREATE INDEX `runs_recent` ON `runs` (`tenant_id`,`create_time`);--> statement-breakpoint
CREATE INDEX `sessions_owner` ON `sessions` (`user_id`,`create_time`);--> statement-breakpoint
CREATE INDEX `sessions_title` ON `sessions` (`user_id`,`session_title`);