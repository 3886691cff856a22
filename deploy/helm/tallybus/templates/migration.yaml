{{- $it := dict "root" . "name" "migrate" "own" dict }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "tallybus.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # Kept until the next upgrade, since its log has the first password if none was set.
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  template:
    metadata:
      labels: {{- include "tallybus.labels" $it | nindent 8 }}
    spec:
      {{- include "tallybus.pod" $it | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "tallybus.container" $it | indent 10 | trim }}
          args: [migrate]
