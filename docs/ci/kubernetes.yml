# Four shards that test one app and share one mail sink. The app sends its mail to proofwalk-mail:1025.
#
# Yours to provide:
# - the image my-tests: FROM ghcr.io/OWNER/proofwalk:v0.1.0, with the project copied to /project
# - the secret proofwalk, whose key "token" holds 16 or more random letters and digits
# - the ReadWriteMany claim proofwalk-results, empty at the start
#
# When the job has ended, in a pod with that claim: proofwalk merge /results/shard-* --out /results/merged
apiVersion: apps/v1
kind: Deployment
metadata:
  name: proofwalk-mail
spec:
  selector:
    matchLabels: { app: proofwalk-mail }
  template:
    metadata:
      labels: { app: proofwalk-mail }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: sink
          image: ghcr.io/OWNER/proofwalk:v0.1.0
          args: [serve, --bind=0.0.0.0, --smtp-bind=0.0.0.0, --allow-host=proofwalk-mail]
          env:
            - name: PROOFWALK_TOKEN
              valueFrom:
                secretKeyRef: { name: proofwalk, key: token }
          readinessProbe:
            tcpSocket: { port: 8025 }
---
apiVersion: v1
kind: Service
metadata:
  name: proofwalk-mail
spec:
  selector: { app: proofwalk-mail }
  ports:
    - { name: smtp, port: 1025 }
    - { name: http, port: 8025 }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: proofwalk
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that fails is not run again, and does not stop the others.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # The sink's service would otherwise set variables that start with PROOFWALK_.
      enableServiceLinks: false
      initContainers:
        - name: wait-for-mail
          image: my-tests
          command: [timeout, "300", bash, -c, "until : >/dev/tcp/proofwalk-mail/8025; do sleep 1; done"]
      containers:
        - name: shard
          image: my-tests
          args: [run, --no-model, --shard=4, "--out=/results/shard-$(INDEX)"]
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: TOKEN
              valueFrom:
                secretKeyRef: { name: proofwalk, key: token }
            - name: PROOFWALK_MAIL_SERVER
              value: http://shard:$(TOKEN)@proofwalk-mail:8025
            - name: PROOFWALK_BASE_URL
              value: http://my-app:3000
          resources:
            requests: { cpu: "2", memory: 2Gi }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: proofwalk-results }
