"""Starts an instance with a role in moto, writes its firmware files, and prints ec2-metadata-mock's configuration. See ../moto."""
import json, os, pathlib
import boto3

region, env = "eu-west-1", os.environ.get
ec2, iam, sts = map(boto3.Session("setup", "setup", region_name=region).client, ["ec2", "iam", "sts"])


def policy(**statement: str | dict[str, str]) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


iam.create_role(RoleName="node", AssumeRolePolicyDocument=policy(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"}))
iam.put_role_policy(RoleName="node", PolicyName="p", PolicyDocument=policy(Action=env("ALLOW", "ec2:DescribeInstances"), Resource="*"))
role = sts.assume_role(RoleArn=env("ROLE"), RoleSessionName="instance")["Credentials"]
started = ec2.run_instances(ImageId="ami-0123456789abcdef0", InstanceType="m6i.large", MinCount=1, MaxCount=1)
instance = started["Instances"][0]
ident, zone = instance["InstanceId"], instance["Placement"]["AvailabilityZone"]
for key, value in json.loads(env("TAGS", "{}")).items():
    ec2.create_tags(Resources=[ident], Tags=[{"Key": key, "Value": value}])

dmi = pathlib.Path(env("SYSFS"), "class/dmi/id")
dmi.mkdir(parents=True)
for name, value in dict(sys_vendor="Amazon EC2", product_name=instance["InstanceType"], board_asset_tag=ident).items():
    (dmi / name).write_text(value + "\n")

print(json.dumps({
    # The mock's own two tags are moved away, as on an instance that does not show its tags in the metadata service.
    "metadata": {"paths": {"tags-instance-name": "/latest/meta-data/unused/a", "tags-instance-test": "/latest/meta-data/unused/b"}, "values": {
        "instance-id": ident, "instance-type": instance["InstanceType"], "ami-id": instance["ImageId"],
        "placement-region": region, "placement-availability-zone": zone, "placement-availability-zone-id": "euw1-az1",
        "iam-security-credentials": {
            "Code": "Success", "Type": "AWS-HMAC", "AccessKeyId": role["AccessKeyId"], "SecretAccessKey": role["SecretAccessKey"],
            "Token": role["SessionToken"], "Expiration": role["Expiration"].isoformat(), "LastUpdated": instance["LaunchTime"].isoformat()}}},
    "dynamic": {"values": {"instance-identity-document": {
        "accountId": started["OwnerId"], "instanceId": ident, "instanceType": instance["InstanceType"], "imageId": instance["ImageId"],
        "region": region, "availabilityZone": zone}}},
}))
