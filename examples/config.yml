# For --config.file. Every key is optional, and a blank value is no value.
cloud_provider: ""
cluster_name: ""
region: ""
zone: ""
instance_type: ""
account_id: ""
proxy:
  http_proxy: ""
  https_proxy: ""
  no_proxy: ""
# A relative path starts at this file's directory.
ca_file: ""
# For example: [https://management.azure.com]
connectivity_urls: []
