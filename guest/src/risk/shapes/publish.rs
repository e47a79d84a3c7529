//! Shapes that release something to the world, or change or destroy what is running there.

shapes! {
    Some(sayso::wire::Category::Publish);

    PACKAGE_PUBLISH "package_publish" "publishes a package, which cannot be taken back"
    matches ["npm publish", "pnpm -r --filter web publish", "cargo +nightly publish -p core",
        "twine upload dist/*", "./gradlew :lib:publish", "mvn -q clean deploy", "npm publish --dry-run=false",
        "npm publish --dry-run false", "yarn workspace web npm publish", "dotnet nuget push a.nupkg",
        "npm --loglevel warn publish"]
    not ["npm publish --dry-run", "npm --silent run publish", "npm help publish", "cargo publish -h",
        "npm pack", "./gradlew publishToMavenLocal", "dotnet publish -c Release", "twine check dist/*",
        "npm install publish", "./gradlew build -x publish"]

    PACKAGE_WITHDRAW "package_withdraw" "withdraws a published package, or changes its tags or owners"
    matches ["npm unpublish left-pad@1.0.0", "cargo yank --version 0.4.2 core", "gem yank core -v 1.0",
        "npm dist-tag add a@2 latest"]
    not ["npm dist-tag ls", "cargo owner --list", "npm uninstall left-pad"]

    IMAGE_PUSH "image_push" "pushes to, or deletes from, an image or chart registry"
    matches ["docker push acme/api:1.9", "docker buildx build --push .",
        "helm push api.tgz oci://registry.example", "skopeo copy oci:api docker://registry.example/api",
        "docker build -o type=registry ."]
    not ["docker build -t acme/push .", "docker pull acme/api", "docker run acme/api push",
        "skopeo copy docker://a/b oci:b"]

    RELEASE "release" "cuts, changes or deletes a release"
    matches ["gh release create v1.2.0", "goreleaser release --clean", "semantic-release",
        "cargo release minor -x", "fastlane deliver", "eas submit -p ios"]
    not ["gh release view v1.2.0", "goreleaser release --snapshot", "semantic-release --dry-run",
        "cargo release minor"]

    REPOSITORY_EXPOSE "repository_expose" "makes code public, or archives or hands over a repository"
    matches ["gh repo edit --visibility public", "gh gist create --public notes.md",
        "gh repo create api --public --push"]
    not ["gh repo edit --description shop", "gh gist list", "gh repo create api --private"]

    DEPLOY "deploy" as ActivateProduction "deploys, or changes what is serving users"
    matches ["fly deploy", "vercel --prod", "wrangler pages deploy dist", "gcloud --project shop app deploy",
        "aws lambda update-function-code --function-name api", "az webapp up", "cap production deploy",
        "git push heroku fix"]
    not ["wrangler deploy --dry-run", "vercel dev", "gcloud run services list", "gcloud deploy releases list",
        "aws deploy list-applications", "npm run deploy", "vercel --version"]

    INFRASTRUCTURE_APPLY "infrastructure_apply" as ActivateProduction "changes real infrastructure"
    matches ["terraform apply", "terraform -chdir=infra apply plan.out", "pulumi up -y", "cdk deploy --all",
        "terragrunt run-all apply", "ansible-playbook -i prod site.yml"]
    not ["terraform plan -destroy", "terraform apply -help", "pulumi preview", "cdk synth",
        "ansible-playbook site.yml --check"]

    INFRASTRUCTURE_DESTROY "infrastructure_destroy" "destroys infrastructure, or the state that tracks it"
    matches ["terraform destroy", "tofu apply -destroy", "pulumi stack rm prod",
        "terraform state rm aws_vpc.main", "serverless remove"]
    not ["terraform state list", "pulumi destroy --preview-only", "terraform workspace select destroy"]

    CLUSTER_CHANGE "cluster_change" as ActivateProduction "changes what runs in a cluster"
    matches ["kubectl apply -f k8s/", "kubectl -n prod rollout undo deploy/api",
        "helm upgrade --install api ./chart", "kubectl apply -k . --dry-run=none",
        "docker stack deploy -c stack.yml shop"]
    not ["kubectl apply -f k8s/ --dry-run=client", "kubectl rollout status deploy/api",
        "kubectl diff -f k8s/", "helm template api ./chart", "kubectl auth can-i create pods"]

    CLUSTER_DELETE "cluster_delete" "deletes or evicts what runs in a cluster"
    matches ["kubectl delete namespace payments", "helm uninstall api", "kubectl --context prod drain node-1"]
    not ["kubectl get pods -n delete", "helm uninstall api --dry-run", "helm repo remove stable"]

    CLOUD_DELETE "cloud_delete" "deletes or shuts down hosted resources"
    matches ["aws ec2 terminate-instances --instance-ids i-1", "gcloud projects delete shop",
        "az group delete -n shop", "heroku apps:destroy shop", "doctl compute droplet delete web"]
    not ["aws ec2 describe-instances", "aws ec2 terminate-instances help", "gcloud help projects delete",
        "gcloud config configurations delete old", "az group list", "aws ec2 delete-volume --dry-run"]
}
