# Four shards, each with its own app and mail sink, then one report.
stages: [test, report]

.proofwalk:
  image:
    name: ghcr.io/OWNER/proofwalk:v0.1.0
    entrypoint: [""]

shard:
  extends: .proofwalk
  stage: test
  parallel: 4
  services:
    # Yours: it serves on port 3000, and sends its mail to build:1025, which is the job's container.
    - name: $CI_REGISTRY_IMAGE:$CI_COMMIT_SHA
      # Not "app" or "dev": Chromium insists on HTTPS for those names.
      alias: web
  variables:
    # Lets a service reach the job's container.
    FF_NETWORK_PER_BUILD: "true"
  script:
    - >-
      proofwalk run --no-model --base-url http://web:3000 --smtp-bind 0.0.0.0
      --shard "$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [shards]

report:
  extends: .proofwalk
  stage: report
  when: always
  script:
    - proofwalk merge shards/* --out report
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml
