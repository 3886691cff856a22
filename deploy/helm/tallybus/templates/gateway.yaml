{{- $it := dict "root" . "name" "gateway" }}
apiVersion: v1
kind: Service
metadata: {{- include "tallybus.metadata" $it | nindent 2 }}
spec:
  selector: {{- include "tallybus.labels" $it | nindent 4 }}
  ports:
    - { name: http, port: 6039, targetPort: http }
{{- with .Values.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "tallybus.metadata" $it | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: {{ quote (.path | default "/") }}
            pathType: Prefix
            backend:
              service: { name: {{ $.Release.Name }}-gateway, port: { name: http } }
{{- end }}
{{- end }}
