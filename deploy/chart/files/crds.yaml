---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memberclusters.cluster.kubernetes-fleet.io
spec:
  group: cluster.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-cluster
    kind: MemberCluster
    plural: memberclusters
    shortNames:
    - cluster
    singular: membercluster
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Joined")].status
      name: Joined
      type: string
    - jsonPath: .status.conditions[?(@.type=="Healthy")].status
      name: Healthy
      type: string
    - jsonPath: .status.agentStatus[0].lastReceivedHeartbeat
      name: Last-Seen
      type: date
    - jsonPath: .status.properties.kubernetes-fleet\.io/node-count.value
      name: Node-Count
      type: string
    - jsonPath: .status.resourceUsage.available.cpu
      name: Available-CPU
      type: string
    - jsonPath: .status.resourceUsage.available.memory
      name: Available-Memory
      type: string
    - jsonPath: .status.resourceUsage.allocatable.cpu
      name: Allocatable-CPU
      priority: 1
      type: string
    - jsonPath: .status.resourceUsage.allocatable.memory
      name: Allocatable-Memory
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A cluster of the fleet. Its labels drive selectors and variables.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: A cluster of the fleet. Its labels drive selectors and variables.
            properties:
              deleteOptions:
                description: Concerns KubeFleet's check for exported services, of which Leeway has none.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              heartbeatPeriodSeconds:
                default: 60
                description: How often its agent reports.
                format: int32
                maximum: 600.0
                minimum: 1.0
                type: integer
              identity:
                description: Who the member's agent is on the hub. A push member needs no rights, and this is not used.
                properties:
                  apiGroup:
                    description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                    type: string
                  kind:
                    description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                    type: string
                  name:
                    description: Name of the object being referenced.
                    type: string
                  namespace:
                    description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                    type: string
                required:
                - kind
                - name
                type: object
              taints:
                description: These keep placements that do not tolerate them from picking it. What is already placed stays.
                items:
                  properties:
                    effect:
                      description: "`NoSchedule` is the only effect."
                      enum:
                      - NoSchedule
                      type: string
                    key:
                      description: What a toleration names.
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                    value:
                      description: What a toleration with `Equal` must have.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-validations:
                - message: a taint is listed twice; remove one
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                - message: a taint is listed twice; remove one
                  rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
            required:
            - identity
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              agentStatus:
                description: What each of its agents last reported.
                items:
                  properties:
                    conditions:
                      default: []
                      description: Whether the agent has joined, and can reach its cluster.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    lastReceivedHeartbeat:
                      description: When it last reported.
                      format: date-time
                      nullable: true
                      type: string
                    type:
                      description: "`MemberAgent` for the agent that applies Works."
                      type: string
                  required:
                  - type
                  type: object
                type: array
              conditions:
                description: Whether the member has joined, and is healthy.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              namespaces:
                additionalProperties:
                  type: string
                description: The member's namespaces, each with the name of the AppliedWork that owns it, if one does.
                type: object
                x-kubernetes-map-type: atomic
              properties:
                additionalProperties:
                  properties:
                    observationTime:
                      description: When it was read.
                      format: date-time
                      nullable: true
                      type: string
                    value:
                      description: A quantity, for a property that is selected or sorted by.
                      type: string
                  required:
                  - value
                  type: object
                description: "By name: what property selectors and sorters read, such as `kubernetes-fleet.io/node-count`."
                type: object
              resourceUsage:
                description: Its CPU and memory, which the properties under `resources.kubernetes-fleet.io/` read.
                nullable: true
                properties:
                  allocatable:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What they have for Pods.
                    type: object
                  available:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What a new Pod could still request.
                    type: object
                  capacity:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What the Nodes have.
                    type: object
                  observationTime:
                    description: When it was counted.
                    format: date-time
                    nullable: true
                    type: string
                type: object
            type: object
        required:
        - spec
        title: MemberCluster
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Joined")].status
      name: Joined
      type: string
    - jsonPath: .status.conditions[?(@.type=="Healthy")].status
      name: Healthy
      type: string
    - jsonPath: .status.agentStatus[0].lastReceivedHeartbeat
      name: Last-Seen
      type: date
    - jsonPath: .status.properties.kubernetes-fleet\.io/node-count.value
      name: Node-Count
      type: string
    - jsonPath: .status.resourceUsage.available.cpu
      name: Available-CPU
      type: string
    - jsonPath: .status.resourceUsage.available.memory
      name: Available-Memory
      type: string
    - jsonPath: .status.resourceUsage.allocatable.cpu
      name: Allocatable-CPU
      priority: 1
      type: string
    - jsonPath: .status.resourceUsage.allocatable.memory
      name: Allocatable-Memory
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A cluster of the fleet. Its labels drive selectors and variables.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: A cluster of the fleet. Its labels drive selectors and variables.
            properties:
              deleteOptions:
                description: Concerns KubeFleet's check for exported services, of which Leeway has none.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              heartbeatPeriodSeconds:
                default: 60
                description: How often its agent reports.
                format: int32
                maximum: 600.0
                minimum: 1.0
                type: integer
              identity:
                description: Who the member's agent is on the hub. A push member needs no rights, and this is not used.
                properties:
                  apiGroup:
                    description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                    type: string
                  kind:
                    description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                    type: string
                  name:
                    description: Name of the object being referenced.
                    type: string
                  namespace:
                    description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                    type: string
                required:
                - kind
                - name
                type: object
              taints:
                description: These keep placements that do not tolerate them from picking it. What is already placed stays.
                items:
                  properties:
                    effect:
                      description: "`NoSchedule` is the only effect."
                      enum:
                      - NoSchedule
                      type: string
                    key:
                      description: What a toleration names.
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                    value:
                      description: What a toleration with `Equal` must have.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-validations:
                - message: a taint is listed twice; remove one
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                - message: a taint is listed twice; remove one
                  rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
            required:
            - identity
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              agentStatus:
                description: What each of its agents last reported.
                items:
                  properties:
                    conditions:
                      default: []
                      description: Whether the agent has joined, and can reach its cluster.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    lastReceivedHeartbeat:
                      description: When it last reported.
                      format: date-time
                      nullable: true
                      type: string
                    type:
                      description: "`MemberAgent` for the agent that applies Works."
                      type: string
                  required:
                  - type
                  type: object
                type: array
              conditions:
                description: Whether the member has joined, and is healthy.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              namespaces:
                additionalProperties:
                  type: string
                description: The member's namespaces, each with the name of the AppliedWork that owns it, if one does.
                type: object
                x-kubernetes-map-type: atomic
              properties:
                additionalProperties:
                  properties:
                    observationTime:
                      description: When it was read.
                      format: date-time
                      nullable: true
                      type: string
                    value:
                      description: A quantity, for a property that is selected or sorted by.
                      type: string
                  required:
                  - value
                  type: object
                description: "By name: what property selectors and sorters read, such as `kubernetes-fleet.io/node-count`."
                type: object
              resourceUsage:
                description: Its CPU and memory, which the properties under `resources.kubernetes-fleet.io/` read.
                nullable: true
                properties:
                  allocatable:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What they have for Pods.
                    type: object
                  available:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What a new Pod could still request.
                    type: object
                  capacity:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What the Nodes have.
                    type: object
                  observationTime:
                    description: When it was counted.
                    format: date-time
                    nullable: true
                    type: string
                type: object
            type: object
        required:
        - spec
        title: MemberCluster
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: internalmemberclusters.cluster.kubernetes-fleet.io
spec:
  group: cluster.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-cluster
    kind: InternalMemberCluster
    plural: internalmemberclusters
    shortNames:
    - imc
    singular: internalmembercluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Tells an agent to join or leave, and holds its heartbeat.
        properties:
          spec:
            description: Tells an agent to join or leave, and holds its heartbeat.
            properties:
              heartbeatPeriodSeconds:
                default: 60
                description: How often the agent reports.
                format: int32
                maximum: 600.0
                minimum: 1.0
                type: integer
              state:
                description: What the hub asks of the agent.
                enum:
                - Join
                - Leave
                type: string
            required:
            - state
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              agentStatus:
                description: What each of its agents last reported.
                items:
                  properties:
                    conditions:
                      default: []
                      description: Whether the agent has joined, and can reach its cluster.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    lastReceivedHeartbeat:
                      description: When it last reported.
                      format: date-time
                      nullable: true
                      type: string
                    type:
                      description: "`MemberAgent` for the agent that applies Works."
                      type: string
                  required:
                  - type
                  type: object
                type: array
              conditions:
                description: Whether the member has joined, and is healthy.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              namespaces:
                additionalProperties:
                  type: string
                description: The member's namespaces, each with the name of the AppliedWork that owns it, if one does.
                type: object
                x-kubernetes-map-type: atomic
              properties:
                additionalProperties:
                  properties:
                    observationTime:
                      description: When it was read.
                      format: date-time
                      nullable: true
                      type: string
                    value:
                      description: A quantity, for a property that is selected or sorted by.
                      type: string
                  required:
                  - value
                  type: object
                description: "By name: what property selectors and sorters read, such as `kubernetes-fleet.io/node-count`."
                type: object
              resourceUsage:
                description: Its CPU and memory, which the properties under `resources.kubernetes-fleet.io/` read.
                nullable: true
                properties:
                  allocatable:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What they have for Pods.
                    type: object
                  available:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What a new Pod could still request.
                    type: object
                  capacity:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What the Nodes have.
                    type: object
                  observationTime:
                    description: When it was counted.
                    format: date-time
                    nullable: true
                    type: string
                type: object
            type: object
        required:
        - spec
        title: InternalMemberCluster
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Tells an agent to join or leave, and holds its heartbeat.
        properties:
          spec:
            description: Tells an agent to join or leave, and holds its heartbeat.
            properties:
              heartbeatPeriodSeconds:
                default: 60
                description: How often the agent reports.
                format: int32
                maximum: 600.0
                minimum: 1.0
                type: integer
              state:
                description: What the hub asks of the agent.
                enum:
                - Join
                - Leave
                type: string
            required:
            - state
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              agentStatus:
                description: What each of its agents last reported.
                items:
                  properties:
                    conditions:
                      default: []
                      description: Whether the agent has joined, and can reach its cluster.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    lastReceivedHeartbeat:
                      description: When it last reported.
                      format: date-time
                      nullable: true
                      type: string
                    type:
                      description: "`MemberAgent` for the agent that applies Works."
                      type: string
                  required:
                  - type
                  type: object
                type: array
              conditions:
                description: Whether the member has joined, and is healthy.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              namespaces:
                additionalProperties:
                  type: string
                description: The member's namespaces, each with the name of the AppliedWork that owns it, if one does.
                type: object
                x-kubernetes-map-type: atomic
              properties:
                additionalProperties:
                  properties:
                    observationTime:
                      description: When it was read.
                      format: date-time
                      nullable: true
                      type: string
                    value:
                      description: A quantity, for a property that is selected or sorted by.
                      type: string
                  required:
                  - value
                  type: object
                description: "By name: what property selectors and sorters read, such as `kubernetes-fleet.io/node-count`."
                type: object
              resourceUsage:
                description: Its CPU and memory, which the properties under `resources.kubernetes-fleet.io/` read.
                nullable: true
                properties:
                  allocatable:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What they have for Pods.
                    type: object
                  available:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What a new Pod could still request.
                    type: object
                  capacity:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: What the Nodes have.
                    type: object
                  observationTime:
                    description: When it was counted.
                    format: date-time
                    nullable: true
                    type: string
                type: object
            type: object
        required:
        - spec
        title: InternalMemberCluster
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceplacements.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourcePlacement
    plural: clusterresourceplacements
    shortNames:
    - crp
    singular: clusterresourceplacement
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="ClusterResourcePlacementScheduled")].status
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="ClusterResourcePlacementApplied")].status
      name: Applied
      type: string
    - jsonPath: .status.conditions[?(@.type=="ClusterResourcePlacementAvailable")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Rollout
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Places cluster-scoped objects, and namespaces with what they hold.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Places cluster-scoped objects, and namespaces with what they hold.
            properties:
              policy:
                description: The clusters to place them on. With none, all.
                nullable: true
                properties:
                  affinity:
                    description: Which clusters qualify, and which are preferred.
                    nullable: true
                    properties:
                      clusterAffinity:
                        description: Rules on the clusters' labels and properties.
                        nullable: true
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: "For `PickN`: what makes one cluster better than another."
                            items:
                              properties:
                                preference:
                                  description: The clusters that get the weight.
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          maxLength: 1024
                                          pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                weight:
                                  description: Added to the score of each cluster that meets the preference.
                                  format: int32
                                  maximum: 100.0
                                  minimum: -100.0
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            maxItems: 100
                            type: array
                            x-kubernetes-validations:
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              rule: (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: a propertySelector belongs in a required term
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                            - message: a propertySelector belongs in a required term
                              rule: (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector)))) || !(oldSelf.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: What a cluster must meet to be picked. One that stops meeting it stays picked.
                            nullable: true
                            properties:
                              clusterSelectorTerms:
                                description: A cluster must meet one of these. With none, every cluster fits.
                                items:
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                maxLength: 1024
                                                pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  maxLength: 32
                                                  pattern: ^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?1?[0-9])?$
                                                  type: string
                                                maxItems: 1
                                                minItems: 1
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          maxItems: 30
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                maxItems: 10
                                type: array
                                x-kubernetes-validations:
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: a propertySorter belongs in a preferred term
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.propertySorter))))
                                - message: a propertySorter belongs in a preferred term
                                  rule: (self.all(item0, (!has(item0.propertySorter)))) || !(oldSelf.all(item0, (!has(item0.propertySorter))))
                            required:
                            - clusterSelectorTerms
                            type: object
                        type: object
                    type: object
                  clusterNames:
                    description: For `PickFixed`.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a cluster is named twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a cluster is named twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                  numberOfClusters:
                    description: For `PickN`.
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  placementType:
                    default: PickAll
                    description: "`PickAll` picks every cluster that qualifies, `PickN` the best `numberOfClusters`, and `PickFixed` those named."
                    enum:
                    - PickAll
                    - PickN
                    - PickFixed
                    type: string
                  tolerations:
                    description: The taints that a cluster may have and still be picked.
                    items:
                      properties:
                        effect:
                          description: The taint's effect. With none, any.
                          enum:
                          - NoSchedule
                          - null
                          nullable: true
                          type: string
                        key:
                          description: The taint's key. With none and `Exists`, every taint.
                          maxLength: 317
                          pattern: ^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                        operator:
                          default: Equal
                          description: "`Equal` tolerates the taint with this value, and `Exists` with any."
                          enum:
                          - Equal
                          - Exists
                          type: string
                        value:
                          description: For `Equal`.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a toleration is listed twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a toleration is listed twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                    - message: a toleration with the operator Exists takes no value
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Exists takes no value
                      rule: (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == ''))) || !(oldSelf.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      rule: (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != ''))) || !(oldSelf.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                  topologySpreadConstraints:
                    description: "For `PickN`: spreads the clusters over the values of a label."
                    items:
                      properties:
                        maxSkew:
                          default: 1
                          description: How many more clusters may be picked in one domain than in another.
                          format: int32
                          minimum: 1.0
                          type: integer
                        topologyKey:
                          description: The label. Each of its values is a domain.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                          type: string
                        whenUnsatisfiable:
                          default: DoNotSchedule
                          description: "For a cluster that would pass `maxSkew`: `DoNotSchedule` leaves it out, and `ScheduleAnyway` ranks it last."
                          enum:
                          - DoNotSchedule
                          - ScheduleAnyway
                          type: string
                      required:
                      - topologyKey
                      type: object
                    maxItems: 100
                    type: array
                type: object
                x-kubernetes-validations:
                - message: numberOfClusters goes with placementType PickN, which needs it
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || ((self.placementType == 'PickN') == has(self.numberOfClusters))
                - message: numberOfClusters goes with placementType PickN, which needs it
                  rule: ((self.placementType == 'PickN') == has(self.numberOfClusters)) || !((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters))
                - message: clusterNames goes with placementType PickFixed alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0)
                - message: clusterNames goes with placementType PickFixed alone
                  rule: (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0) || !(oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0))
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  rule: (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0)) || !(oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0))
                - message: placementType is immutable; create another placement, and then delete this one
                  rule: self.placementType == oldSelf.placementType || !(((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters)) && (oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) && (oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0)))
              resourceSelectors:
                description: "The objects to place: the union of these."
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: a resource selector takes a name or a labelSelector, not both
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: a resource selector takes a name or a labelSelector, not both
                  rule: (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == ''))) || !(oldSelf.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  rule: (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace'))) || !(oldSelf.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && oldSelf.exists_one(other, other.group == '' && other.kind == 'Namespace')))
              revisionHistoryLimit:
                description: How many revisions are kept, beside those that a cluster still needs. The default is 10.
                format: int32
                maximum: 1000.0
                minimum: 1.0
                nullable: true
                type: integer
              statusReportingScope:
                default: ClusterScopeOnly
                description: "`NamespaceAccessible` copies the status to a ClusterResourcePlacementStatus in the one selected namespace."
                enum:
                - ClusterScopeOnly
                - NamespaceAccessible
                type: string
              strategy:
                description: How changes roll out, and how objects are applied and deleted.
                nullable: true
                properties:
                  applyStrategy:
                    description: How objects are written to a member, and what happens to drift and to objects that were there first.
                    nullable: true
                    properties:
                      allowCoOwnership:
                        default: false
                        description: Whether an object may have another owner. Two placements never share one.
                        type: boolean
                      comparisonOption:
                        default: PartialComparison
                        description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                        enum:
                        - PartialComparison
                        - FullComparison
                        type: string
                      serverSideApplyConfig:
                        description: For `ServerSideApply`.
                        nullable: true
                        properties:
                          force:
                            default: false
                            description: Whether to take fields from other managers, and so have no conflicts.
                            type: boolean
                        type: object
                      type:
                        default: ClientSideApply
                        description: |-
                          `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                          `ReportDiff` only reports differences.
                        enum:
                        - ClientSideApply
                        - ServerSideApply
                        - ReportDiff
                        type: string
                      whenToApply:
                        default: Always
                        description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                        enum:
                        - Always
                        - IfNotDrifted
                        type: string
                      whenToTakeOver:
                        default: Always
                        description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                        enum:
                        - Always
                        - IfNoDiff
                        - Never
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig))
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      rule: (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig)) || !(oldSelf.type == 'ServerSideApply' || !has(oldSelf.serverSideApplyConfig))
                  deleteStrategy:
                    description: What happens to the placed objects when the placement is deleted.
                    nullable: true
                    properties:
                      propagationPolicy:
                        default: Delete
                        description: "`Delete` removes them from the members, but keeps volumes and what holds foreign objects. `Abandon` leaves all."
                        enum:
                        - Abandon
                        - Delete
                        type: string
                    type: object
                  reportBackStrategy:
                    description: Whether the status that objects have on members is copied to the hub.
                    nullable: true
                    properties:
                      destination:
                        description: "For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object."
                        enum:
                        - OriginalResource
                        - WorkAPI
                        nullable: true
                        type: string
                      type:
                        default: Disabled
                        description: "`Mirror` copies the status of each applied object to the hub."
                        enum:
                        - Disabled
                        - Mirror
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type != 'Mirror' || has(self.destination))
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      rule: (self.type != 'Mirror' || has(self.destination)) || !(oldSelf.type != 'Mirror' || has(oldSelf.destination))
                  rollingUpdate:
                    description: The pace of a rolling update.
                    nullable: true
                    properties:
                      maxSurge:
                        default: 25%
                        description: How many clusters, or what percentage, may be added beyond the target number.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        default: 25%
                        description: How many clusters, or what percentage, may be unavailable while they change.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      unavailablePeriodSeconds:
                        default: 60
                        description: How long to wait on a cluster that holds objects whose availability cannot be tracked.
                        format: int64
                        minimum: 0.0
                        type: integer
                    type: object
                  type:
                    default: RollingUpdate
                    description: "`RollingUpdate` brings each revision to a few clusters at a time. With `External`, only staged runs do."
                    enum:
                    - RollingUpdate
                    - External
                    type: string
                type: object
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: policy cannot be removed, since every cluster would then be picked; empty it instead
              rule: has(self.policy) || !has(oldSelf.policy)
            - message: strategy.type cannot leave External, since what no run has released would then roll out
              rule: has(self.strategy) && self.strategy.type == 'External' || !(has(oldSelf.strategy) && oldSelf.strategy.type == 'External')
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              optionalOldSelf: true
              rule: oldSelf.hasValue() || (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1))
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              rule: (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1)) || !(!has(oldSelf.strategy) || !has(oldSelf.strategy.reportBackStrategy) || oldSelf.strategy.reportBackStrategy.type != 'Mirror' || !has(oldSelf.strategy.reportBackStrategy.destination) || oldSelf.strategy.reportBackStrategy.destination != 'OriginalResource' || has(oldSelf.policy) && oldSelf.policy.placementType != 'PickAll' && (!has(oldSelf.policy.numberOfClusters) || oldSelf.policy.numberOfClusters <= 1) && (!has(oldSelf.policy.clusterNames) || size(oldSelf.policy.clusterNames) <= 1))
            - message: statusReportingScope NamespaceAccessible needs exactly one Namespace selector
              optionalOldSelf: true
              rule: oldSelf.hasValue() || (self.statusReportingScope != 'NamespaceAccessible' || self.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace'))
            - message: statusReportingScope NamespaceAccessible needs exactly one Namespace selector
              rule: (self.statusReportingScope != 'NamespaceAccessible' || self.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace')) || !(oldSelf.statusReportingScope != 'NamespaceAccessible' || oldSelf.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace'))
            - message: statusReportingScope is immutable; create another placement, and then delete this one
              rule: self.statusReportingScope == oldSelf.statusReportingScope || !(oldSelf.statusReportingScope != 'NamespaceAccessible' || oldSelf.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace')) || oldSelf.statusReportingScope == 'NamespaceAccessible' && oldSelf.resourceSelectors.exists(it, it.group == '' && it.kind == 'Namespace' && (!has(it.name) || it.name == ''))
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: How the placement stands over all of its clusters.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedResourceIndex:
                description: The index of the resource snapshot that the conditions speak of.
                nullable: true
                type: string
              placementStatuses:
                description: How it stands on each cluster.
                items:
                  description: How a placement stands on one cluster.
                  properties:
                    applicableClusterResourceOverrides:
                      description: The snapshots of the ClusterResourceOverrides that fit the cluster.
                      items:
                        type: string
                      type: array
                    applicableResourceOverrides:
                      description: The snapshots of the ResourceOverrides that fit the cluster.
                      items:
                        properties:
                          name:
                            description: Its name there.
                            type: string
                          namespace:
                            description: The namespace that it is in.
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                    clusterName:
                      description: The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
                      type: string
                    conditions:
                      description: Each step from being picked to being available.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffedPlacements:
                      description: Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDiffedObservedTime:
                            description: Since when the object has differed.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When these differences were seen.
                            format: date-time
                            type: string
                          observedDiffs:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            nullable: true
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDiffedObservedTime
                        - kind
                        - name
                        - observationTime
                        - version
                        type: object
                      type: array
                    driftedPlacements:
                      description: Up to 100 placed objects that were changed on the member.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDriftedObservedTime:
                            description: Since when the object has had drift.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When this drift was seen.
                            format: date-time
                            type: string
                          observedDrifts:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDriftedObservedTime
                        - kind
                        - name
                        - observationTime
                        - targetClusterObservedGeneration
                        - version
                        type: object
                      type: array
                    failedPlacements:
                      description: Up to 100 objects that could not be applied, or are not available.
                      items:
                        properties:
                          condition:
                            description: What has failed, and why.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - condition
                        - kind
                        - name
                        - version
                        type: object
                      type: array
                    observedResourceIndex:
                      description: The index of the resource snapshot that these conditions speak of.
                      nullable: true
                      type: string
                  type: object
                type: array
              selectedResources:
                description: The objects that it selects on the hub.
                items:
                  properties:
                    envelope:
                      description: The envelope that carries it, if one does.
                      nullable: true
                      properties:
                        name:
                          description: The envelope's name.
                          type: string
                        namespace:
                          description: The namespace of a ResourceEnvelope.
                          type: string
                        type:
                          default: ""
                          description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                          type: string
                      required:
                      - name
                      type: object
                    group:
                      description: The object's API group, which is empty for the core group.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace, if it has one.
                      type: string
                    version:
                      description: Its API version within the group.
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterResourcePlacement
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="ClusterResourcePlacementScheduled")].status
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="ClusterResourcePlacementApplied")].status
      name: Applied
      type: string
    - jsonPath: .status.conditions[?(@.type=="ClusterResourcePlacementAvailable")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Rollout
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Places cluster-scoped objects, and namespaces with what they hold.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Places cluster-scoped objects, and namespaces with what they hold.
            properties:
              policy:
                description: The clusters to place them on. With none, all.
                nullable: true
                properties:
                  affinity:
                    description: Which clusters qualify, and which are preferred.
                    nullable: true
                    properties:
                      clusterAffinity:
                        description: Rules on the clusters' labels and properties.
                        nullable: true
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: "For `PickN`: what makes one cluster better than another."
                            items:
                              properties:
                                preference:
                                  description: The clusters that get the weight.
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          maxLength: 1024
                                          pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                weight:
                                  description: Added to the score of each cluster that meets the preference.
                                  format: int32
                                  maximum: 100.0
                                  minimum: -100.0
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            maxItems: 100
                            type: array
                            x-kubernetes-validations:
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              rule: (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: a propertySelector belongs in a required term
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                            - message: a propertySelector belongs in a required term
                              rule: (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector)))) || !(oldSelf.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: What a cluster must meet to be picked. One that stops meeting it stays picked.
                            nullable: true
                            properties:
                              clusterSelectorTerms:
                                description: A cluster must meet one of these. With none, every cluster fits.
                                items:
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                maxLength: 1024
                                                pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  maxLength: 32
                                                  pattern: ^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?1?[0-9])?$
                                                  type: string
                                                maxItems: 1
                                                minItems: 1
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          maxItems: 30
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                maxItems: 10
                                type: array
                                x-kubernetes-validations:
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: a propertySorter belongs in a preferred term
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.propertySorter))))
                                - message: a propertySorter belongs in a preferred term
                                  rule: (self.all(item0, (!has(item0.propertySorter)))) || !(oldSelf.all(item0, (!has(item0.propertySorter))))
                            required:
                            - clusterSelectorTerms
                            type: object
                        type: object
                    type: object
                  clusterNames:
                    description: For `PickFixed`.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a cluster is named twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a cluster is named twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                  numberOfClusters:
                    description: For `PickN`.
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  placementType:
                    default: PickAll
                    description: "`PickAll` picks every cluster that qualifies, `PickN` the best `numberOfClusters`, and `PickFixed` those named."
                    enum:
                    - PickAll
                    - PickN
                    - PickFixed
                    type: string
                  tolerations:
                    description: The taints that a cluster may have and still be picked.
                    items:
                      properties:
                        effect:
                          description: The taint's effect. With none, any.
                          enum:
                          - NoSchedule
                          - null
                          nullable: true
                          type: string
                        key:
                          description: The taint's key. With none and `Exists`, every taint.
                          maxLength: 317
                          pattern: ^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                        operator:
                          default: Equal
                          description: "`Equal` tolerates the taint with this value, and `Exists` with any."
                          enum:
                          - Equal
                          - Exists
                          type: string
                        value:
                          description: For `Equal`.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a toleration is listed twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a toleration is listed twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                    - message: a toleration with the operator Exists takes no value
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Exists takes no value
                      rule: (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == ''))) || !(oldSelf.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      rule: (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != ''))) || !(oldSelf.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                  topologySpreadConstraints:
                    description: "For `PickN`: spreads the clusters over the values of a label."
                    items:
                      properties:
                        maxSkew:
                          default: 1
                          description: How many more clusters may be picked in one domain than in another.
                          format: int32
                          minimum: 1.0
                          type: integer
                        topologyKey:
                          description: The label. Each of its values is a domain.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                          type: string
                        whenUnsatisfiable:
                          default: DoNotSchedule
                          description: "For a cluster that would pass `maxSkew`: `DoNotSchedule` leaves it out, and `ScheduleAnyway` ranks it last."
                          enum:
                          - DoNotSchedule
                          - ScheduleAnyway
                          type: string
                      required:
                      - topologyKey
                      type: object
                    maxItems: 100
                    type: array
                type: object
                x-kubernetes-validations:
                - message: numberOfClusters goes with placementType PickN, which needs it
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || ((self.placementType == 'PickN') == has(self.numberOfClusters))
                - message: numberOfClusters goes with placementType PickN, which needs it
                  rule: ((self.placementType == 'PickN') == has(self.numberOfClusters)) || !((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters))
                - message: clusterNames goes with placementType PickFixed alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0)
                - message: clusterNames goes with placementType PickFixed alone
                  rule: (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0) || !(oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0))
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  rule: (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0)) || !(oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0))
                - message: placementType is immutable; create another placement, and then delete this one
                  rule: self.placementType == oldSelf.placementType || !(((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters)) && (oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) && (oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0)))
              resourceSelectors:
                description: "The objects to place: the union of these."
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: a resource selector takes a name or a labelSelector, not both
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: a resource selector takes a name or a labelSelector, not both
                  rule: (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == ''))) || !(oldSelf.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  rule: (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace'))) || !(oldSelf.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && oldSelf.exists_one(other, other.group == '' && other.kind == 'Namespace')))
              revisionHistoryLimit:
                description: How many revisions are kept, beside those that a cluster still needs. The default is 10.
                format: int32
                maximum: 1000.0
                minimum: 1.0
                nullable: true
                type: integer
              statusReportingScope:
                default: ClusterScopeOnly
                description: "`NamespaceAccessible` copies the status to a ClusterResourcePlacementStatus in the one selected namespace."
                enum:
                - ClusterScopeOnly
                - NamespaceAccessible
                type: string
              strategy:
                description: How changes roll out, and how objects are applied and deleted.
                nullable: true
                properties:
                  applyStrategy:
                    description: How objects are written to a member, and what happens to drift and to objects that were there first.
                    nullable: true
                    properties:
                      allowCoOwnership:
                        default: false
                        description: Whether an object may have another owner. Two placements never share one.
                        type: boolean
                      comparisonOption:
                        default: PartialComparison
                        description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                        enum:
                        - PartialComparison
                        - FullComparison
                        type: string
                      serverSideApplyConfig:
                        description: For `ServerSideApply`.
                        nullable: true
                        properties:
                          force:
                            default: false
                            description: Whether to take fields from other managers, and so have no conflicts.
                            type: boolean
                        type: object
                      type:
                        default: ClientSideApply
                        description: |-
                          `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                          `ReportDiff` only reports differences.
                        enum:
                        - ClientSideApply
                        - ServerSideApply
                        - ReportDiff
                        type: string
                      whenToApply:
                        default: Always
                        description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                        enum:
                        - Always
                        - IfNotDrifted
                        type: string
                      whenToTakeOver:
                        default: Always
                        description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                        enum:
                        - Always
                        - IfNoDiff
                        - Never
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig))
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      rule: (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig)) || !(oldSelf.type == 'ServerSideApply' || !has(oldSelf.serverSideApplyConfig))
                  deleteStrategy:
                    description: What happens to the placed objects when the placement is deleted.
                    nullable: true
                    properties:
                      propagationPolicy:
                        default: Delete
                        description: "`Delete` removes them from the members, but keeps volumes and what holds foreign objects. `Abandon` leaves all."
                        enum:
                        - Abandon
                        - Delete
                        type: string
                    type: object
                  reportBackStrategy:
                    description: Whether the status that objects have on members is copied to the hub.
                    nullable: true
                    properties:
                      destination:
                        description: "For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object."
                        enum:
                        - OriginalResource
                        - WorkAPI
                        nullable: true
                        type: string
                      type:
                        default: Disabled
                        description: "`Mirror` copies the status of each applied object to the hub."
                        enum:
                        - Disabled
                        - Mirror
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type != 'Mirror' || has(self.destination))
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      rule: (self.type != 'Mirror' || has(self.destination)) || !(oldSelf.type != 'Mirror' || has(oldSelf.destination))
                  rollingUpdate:
                    description: The pace of a rolling update.
                    nullable: true
                    properties:
                      maxSurge:
                        default: 25%
                        description: How many clusters, or what percentage, may be added beyond the target number.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        default: 25%
                        description: How many clusters, or what percentage, may be unavailable while they change.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      unavailablePeriodSeconds:
                        default: 60
                        description: How long to wait on a cluster that holds objects whose availability cannot be tracked.
                        format: int64
                        minimum: 0.0
                        type: integer
                    type: object
                  type:
                    default: RollingUpdate
                    description: "`RollingUpdate` brings each revision to a few clusters at a time. With `External`, only staged runs do."
                    enum:
                    - RollingUpdate
                    - External
                    type: string
                type: object
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: policy cannot be removed, since every cluster would then be picked; empty it instead
              rule: has(self.policy) || !has(oldSelf.policy)
            - message: strategy.type cannot leave External, since what no run has released would then roll out
              rule: has(self.strategy) && self.strategy.type == 'External' || !(has(oldSelf.strategy) && oldSelf.strategy.type == 'External')
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              optionalOldSelf: true
              rule: oldSelf.hasValue() || (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1))
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              rule: (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1)) || !(!has(oldSelf.strategy) || !has(oldSelf.strategy.reportBackStrategy) || oldSelf.strategy.reportBackStrategy.type != 'Mirror' || !has(oldSelf.strategy.reportBackStrategy.destination) || oldSelf.strategy.reportBackStrategy.destination != 'OriginalResource' || has(oldSelf.policy) && oldSelf.policy.placementType != 'PickAll' && (!has(oldSelf.policy.numberOfClusters) || oldSelf.policy.numberOfClusters <= 1) && (!has(oldSelf.policy.clusterNames) || size(oldSelf.policy.clusterNames) <= 1))
            - message: statusReportingScope NamespaceAccessible needs exactly one Namespace selector
              optionalOldSelf: true
              rule: oldSelf.hasValue() || (self.statusReportingScope != 'NamespaceAccessible' || self.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace'))
            - message: statusReportingScope NamespaceAccessible needs exactly one Namespace selector
              rule: (self.statusReportingScope != 'NamespaceAccessible' || self.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace')) || !(oldSelf.statusReportingScope != 'NamespaceAccessible' || oldSelf.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace'))
            - message: statusReportingScope is immutable; create another placement, and then delete this one
              rule: self.statusReportingScope == oldSelf.statusReportingScope || !(oldSelf.statusReportingScope != 'NamespaceAccessible' || oldSelf.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace')) || oldSelf.statusReportingScope == 'NamespaceAccessible' && oldSelf.resourceSelectors.exists(it, it.group == '' && it.kind == 'Namespace' && (!has(it.name) || it.name == ''))
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: How the placement stands over all of its clusters.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedResourceIndex:
                description: The index of the resource snapshot that the conditions speak of.
                nullable: true
                type: string
              placementStatuses:
                description: How it stands on each cluster.
                items:
                  description: How a placement stands on one cluster.
                  properties:
                    applicableClusterResourceOverrides:
                      description: The snapshots of the ClusterResourceOverrides that fit the cluster.
                      items:
                        type: string
                      type: array
                    applicableResourceOverrides:
                      description: The snapshots of the ResourceOverrides that fit the cluster.
                      items:
                        properties:
                          name:
                            description: Its name there.
                            type: string
                          namespace:
                            description: The namespace that it is in.
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                    clusterName:
                      description: The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
                      type: string
                    conditions:
                      description: Each step from being picked to being available.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffedPlacements:
                      description: Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDiffedObservedTime:
                            description: Since when the object has differed.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When these differences were seen.
                            format: date-time
                            type: string
                          observedDiffs:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            nullable: true
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDiffedObservedTime
                        - kind
                        - name
                        - observationTime
                        - version
                        type: object
                      type: array
                    driftedPlacements:
                      description: Up to 100 placed objects that were changed on the member.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDriftedObservedTime:
                            description: Since when the object has had drift.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When this drift was seen.
                            format: date-time
                            type: string
                          observedDrifts:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDriftedObservedTime
                        - kind
                        - name
                        - observationTime
                        - targetClusterObservedGeneration
                        - version
                        type: object
                      type: array
                    failedPlacements:
                      description: Up to 100 objects that could not be applied, or are not available.
                      items:
                        properties:
                          condition:
                            description: What has failed, and why.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - condition
                        - kind
                        - name
                        - version
                        type: object
                      type: array
                    observedResourceIndex:
                      description: The index of the resource snapshot that these conditions speak of.
                      nullable: true
                      type: string
                  type: object
                type: array
              selectedResources:
                description: The objects that it selects on the hub.
                items:
                  properties:
                    envelope:
                      description: The envelope that carries it, if one does.
                      nullable: true
                      properties:
                        name:
                          description: The envelope's name.
                          type: string
                        namespace:
                          description: The namespace of a ResourceEnvelope.
                          type: string
                        type:
                          default: ""
                          description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                          type: string
                      required:
                      - name
                      type: object
                    group:
                      description: The object's API group, which is empty for the core group.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace, if it has one.
                      type: string
                    version:
                      description: Its API version within the group.
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterResourcePlacement
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceplacements.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ResourcePlacement
    plural: resourceplacements
    shortNames:
    - rp
    singular: resourceplacement
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="ResourcePlacementScheduled")].status
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="ResourcePlacementApplied")].status
      name: Applied
      type: string
    - jsonPath: .status.conditions[?(@.type=="ResourcePlacementAvailable")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Rollout
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Places objects of its own namespace.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Places objects of its own namespace.
            properties:
              policy:
                description: The clusters to place them on. With none, all.
                nullable: true
                properties:
                  affinity:
                    description: Which clusters qualify, and which are preferred.
                    nullable: true
                    properties:
                      clusterAffinity:
                        description: Rules on the clusters' labels and properties.
                        nullable: true
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: "For `PickN`: what makes one cluster better than another."
                            items:
                              properties:
                                preference:
                                  description: The clusters that get the weight.
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          maxLength: 1024
                                          pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                weight:
                                  description: Added to the score of each cluster that meets the preference.
                                  format: int32
                                  maximum: 100.0
                                  minimum: -100.0
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            maxItems: 100
                            type: array
                            x-kubernetes-validations:
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              rule: (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: a propertySelector belongs in a required term
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                            - message: a propertySelector belongs in a required term
                              rule: (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector)))) || !(oldSelf.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: What a cluster must meet to be picked. One that stops meeting it stays picked.
                            nullable: true
                            properties:
                              clusterSelectorTerms:
                                description: A cluster must meet one of these. With none, every cluster fits.
                                items:
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                maxLength: 1024
                                                pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  maxLength: 32
                                                  pattern: ^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?1?[0-9])?$
                                                  type: string
                                                maxItems: 1
                                                minItems: 1
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          maxItems: 30
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                maxItems: 10
                                type: array
                                x-kubernetes-validations:
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: a propertySorter belongs in a preferred term
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.propertySorter))))
                                - message: a propertySorter belongs in a preferred term
                                  rule: (self.all(item0, (!has(item0.propertySorter)))) || !(oldSelf.all(item0, (!has(item0.propertySorter))))
                            required:
                            - clusterSelectorTerms
                            type: object
                        type: object
                    type: object
                  clusterNames:
                    description: For `PickFixed`.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a cluster is named twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a cluster is named twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                  numberOfClusters:
                    description: For `PickN`.
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  placementType:
                    default: PickAll
                    description: "`PickAll` picks every cluster that qualifies, `PickN` the best `numberOfClusters`, and `PickFixed` those named."
                    enum:
                    - PickAll
                    - PickN
                    - PickFixed
                    type: string
                  tolerations:
                    description: The taints that a cluster may have and still be picked.
                    items:
                      properties:
                        effect:
                          description: The taint's effect. With none, any.
                          enum:
                          - NoSchedule
                          - null
                          nullable: true
                          type: string
                        key:
                          description: The taint's key. With none and `Exists`, every taint.
                          maxLength: 317
                          pattern: ^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                        operator:
                          default: Equal
                          description: "`Equal` tolerates the taint with this value, and `Exists` with any."
                          enum:
                          - Equal
                          - Exists
                          type: string
                        value:
                          description: For `Equal`.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a toleration is listed twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a toleration is listed twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                    - message: a toleration with the operator Exists takes no value
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Exists takes no value
                      rule: (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == ''))) || !(oldSelf.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      rule: (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != ''))) || !(oldSelf.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                  topologySpreadConstraints:
                    description: "For `PickN`: spreads the clusters over the values of a label."
                    items:
                      properties:
                        maxSkew:
                          default: 1
                          description: How many more clusters may be picked in one domain than in another.
                          format: int32
                          minimum: 1.0
                          type: integer
                        topologyKey:
                          description: The label. Each of its values is a domain.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                          type: string
                        whenUnsatisfiable:
                          default: DoNotSchedule
                          description: "For a cluster that would pass `maxSkew`: `DoNotSchedule` leaves it out, and `ScheduleAnyway` ranks it last."
                          enum:
                          - DoNotSchedule
                          - ScheduleAnyway
                          type: string
                      required:
                      - topologyKey
                      type: object
                    maxItems: 100
                    type: array
                type: object
                x-kubernetes-validations:
                - message: numberOfClusters goes with placementType PickN, which needs it
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || ((self.placementType == 'PickN') == has(self.numberOfClusters))
                - message: numberOfClusters goes with placementType PickN, which needs it
                  rule: ((self.placementType == 'PickN') == has(self.numberOfClusters)) || !((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters))
                - message: clusterNames goes with placementType PickFixed alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0)
                - message: clusterNames goes with placementType PickFixed alone
                  rule: (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0) || !(oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0))
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  rule: (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0)) || !(oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0))
                - message: placementType is immutable; create another placement, and then delete this one
                  rule: self.placementType == oldSelf.placementType || !(((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters)) && (oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) && (oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0)))
              resourceSelectors:
                description: "The objects to place: the union of these."
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: a resource selector takes a name or a labelSelector, not both
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: a resource selector takes a name or a labelSelector, not both
                  rule: (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == ''))) || !(oldSelf.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  rule: (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace'))) || !(oldSelf.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && oldSelf.exists_one(other, other.group == '' && other.kind == 'Namespace')))
              revisionHistoryLimit:
                description: How many revisions are kept, beside those that a cluster still needs. The default is 10.
                format: int32
                maximum: 1000.0
                minimum: 1.0
                nullable: true
                type: integer
              statusReportingScope:
                default: ClusterScopeOnly
                description: "`NamespaceAccessible` copies the status to a ClusterResourcePlacementStatus in the one selected namespace."
                enum:
                - ClusterScopeOnly
                - NamespaceAccessible
                type: string
              strategy:
                description: How changes roll out, and how objects are applied and deleted.
                nullable: true
                properties:
                  applyStrategy:
                    description: How objects are written to a member, and what happens to drift and to objects that were there first.
                    nullable: true
                    properties:
                      allowCoOwnership:
                        default: false
                        description: Whether an object may have another owner. Two placements never share one.
                        type: boolean
                      comparisonOption:
                        default: PartialComparison
                        description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                        enum:
                        - PartialComparison
                        - FullComparison
                        type: string
                      serverSideApplyConfig:
                        description: For `ServerSideApply`.
                        nullable: true
                        properties:
                          force:
                            default: false
                            description: Whether to take fields from other managers, and so have no conflicts.
                            type: boolean
                        type: object
                      type:
                        default: ClientSideApply
                        description: |-
                          `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                          `ReportDiff` only reports differences.
                        enum:
                        - ClientSideApply
                        - ServerSideApply
                        - ReportDiff
                        type: string
                      whenToApply:
                        default: Always
                        description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                        enum:
                        - Always
                        - IfNotDrifted
                        type: string
                      whenToTakeOver:
                        default: Always
                        description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                        enum:
                        - Always
                        - IfNoDiff
                        - Never
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig))
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      rule: (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig)) || !(oldSelf.type == 'ServerSideApply' || !has(oldSelf.serverSideApplyConfig))
                  deleteStrategy:
                    description: What happens to the placed objects when the placement is deleted.
                    nullable: true
                    properties:
                      propagationPolicy:
                        default: Delete
                        description: "`Delete` removes them from the members, but keeps volumes and what holds foreign objects. `Abandon` leaves all."
                        enum:
                        - Abandon
                        - Delete
                        type: string
                    type: object
                  reportBackStrategy:
                    description: Whether the status that objects have on members is copied to the hub.
                    nullable: true
                    properties:
                      destination:
                        description: "For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object."
                        enum:
                        - OriginalResource
                        - WorkAPI
                        nullable: true
                        type: string
                      type:
                        default: Disabled
                        description: "`Mirror` copies the status of each applied object to the hub."
                        enum:
                        - Disabled
                        - Mirror
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type != 'Mirror' || has(self.destination))
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      rule: (self.type != 'Mirror' || has(self.destination)) || !(oldSelf.type != 'Mirror' || has(oldSelf.destination))
                  rollingUpdate:
                    description: The pace of a rolling update.
                    nullable: true
                    properties:
                      maxSurge:
                        default: 25%
                        description: How many clusters, or what percentage, may be added beyond the target number.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        default: 25%
                        description: How many clusters, or what percentage, may be unavailable while they change.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      unavailablePeriodSeconds:
                        default: 60
                        description: How long to wait on a cluster that holds objects whose availability cannot be tracked.
                        format: int64
                        minimum: 0.0
                        type: integer
                    type: object
                  type:
                    default: RollingUpdate
                    description: "`RollingUpdate` brings each revision to a few clusters at a time. With `External`, only staged runs do."
                    enum:
                    - RollingUpdate
                    - External
                    type: string
                type: object
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: policy cannot be removed, since every cluster would then be picked; empty it instead
              rule: has(self.policy) || !has(oldSelf.policy)
            - message: strategy.type cannot leave External, since what no run has released would then roll out
              rule: has(self.strategy) && self.strategy.type == 'External' || !(has(oldSelf.strategy) && oldSelf.strategy.type == 'External')
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              optionalOldSelf: true
              rule: oldSelf.hasValue() || (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1))
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              rule: (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1)) || !(!has(oldSelf.strategy) || !has(oldSelf.strategy.reportBackStrategy) || oldSelf.strategy.reportBackStrategy.type != 'Mirror' || !has(oldSelf.strategy.reportBackStrategy.destination) || oldSelf.strategy.reportBackStrategy.destination != 'OriginalResource' || has(oldSelf.policy) && oldSelf.policy.placementType != 'PickAll' && (!has(oldSelf.policy.numberOfClusters) || oldSelf.policy.numberOfClusters <= 1) && (!has(oldSelf.policy.clusterNames) || size(oldSelf.policy.clusterNames) <= 1))
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: How the placement stands over all of its clusters.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedResourceIndex:
                description: The index of the resource snapshot that the conditions speak of.
                nullable: true
                type: string
              placementStatuses:
                description: How it stands on each cluster.
                items:
                  description: How a placement stands on one cluster.
                  properties:
                    applicableClusterResourceOverrides:
                      description: The snapshots of the ClusterResourceOverrides that fit the cluster.
                      items:
                        type: string
                      type: array
                    applicableResourceOverrides:
                      description: The snapshots of the ResourceOverrides that fit the cluster.
                      items:
                        properties:
                          name:
                            description: Its name there.
                            type: string
                          namespace:
                            description: The namespace that it is in.
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                    clusterName:
                      description: The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
                      type: string
                    conditions:
                      description: Each step from being picked to being available.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffedPlacements:
                      description: Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDiffedObservedTime:
                            description: Since when the object has differed.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When these differences were seen.
                            format: date-time
                            type: string
                          observedDiffs:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            nullable: true
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDiffedObservedTime
                        - kind
                        - name
                        - observationTime
                        - version
                        type: object
                      type: array
                    driftedPlacements:
                      description: Up to 100 placed objects that were changed on the member.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDriftedObservedTime:
                            description: Since when the object has had drift.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When this drift was seen.
                            format: date-time
                            type: string
                          observedDrifts:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDriftedObservedTime
                        - kind
                        - name
                        - observationTime
                        - targetClusterObservedGeneration
                        - version
                        type: object
                      type: array
                    failedPlacements:
                      description: Up to 100 objects that could not be applied, or are not available.
                      items:
                        properties:
                          condition:
                            description: What has failed, and why.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - condition
                        - kind
                        - name
                        - version
                        type: object
                      type: array
                    observedResourceIndex:
                      description: The index of the resource snapshot that these conditions speak of.
                      nullable: true
                      type: string
                  type: object
                type: array
              selectedResources:
                description: The objects that it selects on the hub.
                items:
                  properties:
                    envelope:
                      description: The envelope that carries it, if one does.
                      nullable: true
                      properties:
                        name:
                          description: The envelope's name.
                          type: string
                        namespace:
                          description: The namespace of a ResourceEnvelope.
                          type: string
                        type:
                          default: ""
                          description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                          type: string
                      required:
                      - name
                      type: object
                    group:
                      description: The object's API group, which is empty for the core group.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace, if it has one.
                      type: string
                    version:
                      description: Its API version within the group.
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ResourcePlacement
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="ResourcePlacementScheduled")].status
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="ResourcePlacementApplied")].status
      name: Applied
      type: string
    - jsonPath: .status.conditions[?(@.type=="ResourcePlacementAvailable")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Rollout
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Places objects of its own namespace.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Places objects of its own namespace.
            properties:
              policy:
                description: The clusters to place them on. With none, all.
                nullable: true
                properties:
                  affinity:
                    description: Which clusters qualify, and which are preferred.
                    nullable: true
                    properties:
                      clusterAffinity:
                        description: Rules on the clusters' labels and properties.
                        nullable: true
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: "For `PickN`: what makes one cluster better than another."
                            items:
                              properties:
                                preference:
                                  description: The clusters that get the weight.
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          maxLength: 1024
                                          pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                weight:
                                  description: Added to the score of each cluster that meets the preference.
                                  format: int32
                                  maximum: 100.0
                                  minimum: -100.0
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            maxItems: 100
                            type: array
                            x-kubernetes-validations:
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                              rule: (self.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.preference) || !has(item0.preference.labelSelector) || !has(item0.preference.labelSelector.matchLabels) || (item0.preference.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.preference) || !has(item1.preference.labelSelector) || !has(item1.preference.labelSelector.matchExpressions) || item1.preference.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                            - message: a propertySelector belongs in a required term
                              optionalOldSelf: true
                              rule: oldSelf.hasValue() || (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                            - message: a propertySelector belongs in a required term
                              rule: (self.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector)))) || !(oldSelf.all(item0, !has(item0.preference) || (!has(item0.preference.propertySelector))))
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: What a cluster must meet to be picked. One that stops meeting it stays picked.
                            nullable: true
                            properties:
                              clusterSelectorTerms:
                                description: A cluster must meet one of these. With none, every cluster fits.
                                items:
                                  properties:
                                    labelSelector:
                                      description: The labels that a cluster must have.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                          items:
                                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                maxLength: 317
                                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  maxLength: 63
                                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 100
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 63
                                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          maxProperties: 100
                                          type: object
                                      type: object
                                    propertySelector:
                                      description: "In a placement's required term: what the cluster must report."
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                          items:
                                            properties:
                                              name:
                                                description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                                maxLength: 1024
                                                pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$
                                                type: string
                                              operator:
                                                description: How the cluster's value, on the left, compares with the given one.
                                                enum:
                                                - Gt
                                                - Ge
                                                - Lt
                                                - Le
                                                - Eq
                                                - Ne
                                                type: string
                                              values:
                                                description: One quantity, such as `"4"` or `16Gi`.
                                                items:
                                                  maxLength: 32
                                                  pattern: ^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?1?[0-9])?$
                                                  type: string
                                                maxItems: 1
                                                minItems: 1
                                                type: array
                                            required:
                                            - name
                                            - operator
                                            - values
                                            type: object
                                          maxItems: 30
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                    propertySorter:
                                      description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                      nullable: true
                                      properties:
                                        name:
                                          description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                          type: string
                                        sortOrder:
                                          description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                          enum:
                                          - Ascending
                                          - Descending
                                          type: string
                                      required:
                                      - name
                                      - sortOrder
                                      type: object
                                  type: object
                                maxItems: 10
                                type: array
                                x-kubernetes-validations:
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                                - message: a propertySorter belongs in a preferred term
                                  optionalOldSelf: true
                                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.propertySorter))))
                                - message: a propertySorter belongs in a preferred term
                                  rule: (self.all(item0, (!has(item0.propertySorter)))) || !(oldSelf.all(item0, (!has(item0.propertySorter))))
                            required:
                            - clusterSelectorTerms
                            type: object
                        type: object
                    type: object
                  clusterNames:
                    description: For `PickFixed`.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a cluster is named twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a cluster is named twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                  numberOfClusters:
                    description: For `PickN`.
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  placementType:
                    default: PickAll
                    description: "`PickAll` picks every cluster that qualifies, `PickN` the best `numberOfClusters`, and `PickFixed` those named."
                    enum:
                    - PickAll
                    - PickN
                    - PickFixed
                    type: string
                  tolerations:
                    description: The taints that a cluster may have and still be picked.
                    items:
                      properties:
                        effect:
                          description: The taint's effect. With none, any.
                          enum:
                          - NoSchedule
                          - null
                          nullable: true
                          type: string
                        key:
                          description: The taint's key. With none and `Exists`, every taint.
                          maxLength: 317
                          pattern: ^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                        operator:
                          default: Equal
                          description: "`Equal` tolerates the taint with this value, and `Exists` with any."
                          enum:
                          - Equal
                          - Exists
                          type: string
                        value:
                          description: For `Equal`.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-validations:
                    - message: a toleration is listed twice; remove one
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(one, self.exists_one(other, other == one)))
                    - message: a toleration is listed twice; remove one
                      rule: (self.all(one, self.exists_one(other, other == one))) || !(oldSelf.all(one, oldSelf.exists_one(other, other == one)))
                    - message: a toleration with the operator Exists takes no value
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Exists takes no value
                      rule: (self.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == ''))) || !(oldSelf.all(item0, (item0.operator != 'Exists' || !has(item0.value) || item0.value == '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                    - message: a toleration with the operator Equal needs a key; to tolerate every taint, use Exists
                      rule: (self.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != ''))) || !(oldSelf.all(item0, (item0.operator != 'Equal' || has(item0.key) && item0.key != '')))
                  topologySpreadConstraints:
                    description: "For `PickN`: spreads the clusters over the values of a label."
                    items:
                      properties:
                        maxSkew:
                          default: 1
                          description: How many more clusters may be picked in one domain than in another.
                          format: int32
                          minimum: 1.0
                          type: integer
                        topologyKey:
                          description: The label. Each of its values is a domain.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                          type: string
                        whenUnsatisfiable:
                          default: DoNotSchedule
                          description: "For a cluster that would pass `maxSkew`: `DoNotSchedule` leaves it out, and `ScheduleAnyway` ranks it last."
                          enum:
                          - DoNotSchedule
                          - ScheduleAnyway
                          type: string
                      required:
                      - topologyKey
                      type: object
                    maxItems: 100
                    type: array
                type: object
                x-kubernetes-validations:
                - message: numberOfClusters goes with placementType PickN, which needs it
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || ((self.placementType == 'PickN') == has(self.numberOfClusters))
                - message: numberOfClusters goes with placementType PickN, which needs it
                  rule: ((self.placementType == 'PickN') == has(self.numberOfClusters)) || !((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters))
                - message: clusterNames goes with placementType PickFixed alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0)
                - message: clusterNames goes with placementType PickFixed alone
                  rule: (self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0) || !(oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0)
                - message: topologySpreadConstraints goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: preferred affinity goes with placementType PickN alone
                  rule: (self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) || !(oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0)
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0))
                - message: PickFixed picks by clusterNames, and takes no affinity and no tolerations
                  rule: (self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0)) || !(oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0))
                - message: placementType is immutable; create another placement, and then delete this one
                  rule: self.placementType == oldSelf.placementType || !(((oldSelf.placementType == 'PickN') == has(oldSelf.numberOfClusters)) && (oldSelf.placementType == 'PickFixed' || !has(oldSelf.clusterNames) || size(oldSelf.clusterNames) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.topologySpreadConstraints) || size(oldSelf.topologySpreadConstraints) == 0) && (oldSelf.placementType == 'PickN' || !has(oldSelf.affinity) || !has(oldSelf.affinity.clusterAffinity) || !has(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || size(oldSelf.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0) && (oldSelf.placementType != 'PickFixed' || !has(oldSelf.affinity) && (!has(oldSelf.tolerations) || size(oldSelf.tolerations) == 0)))
              resourceSelectors:
                description: "The objects to place: the union of these."
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                  rule: (self.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))))) || !(oldSelf.all(item0, !has(item0.labelSelector) || !has(item0.labelSelector.matchLabels) || (item0.labelSelector.matchLabels.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                  rule: (self.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))) || !(oldSelf.all(item1, !has(item1.labelSelector) || !has(item1.labelSelector.matchExpressions) || item1.labelSelector.matchExpressions.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))))
                - message: a resource selector takes a name or a labelSelector, not both
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: a resource selector takes a name or a labelSelector, not both
                  rule: (self.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == ''))) || !(oldSelf.all(item0, (!has(item0.labelSelector) || !has(item0.name) || item0.name == '')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace')))
                - message: selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector
                  rule: (self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace'))) || !(oldSelf.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || has(it.name) && it.name != '' && oldSelf.exists_one(other, other.group == '' && other.kind == 'Namespace')))
              revisionHistoryLimit:
                description: How many revisions are kept, beside those that a cluster still needs. The default is 10.
                format: int32
                maximum: 1000.0
                minimum: 1.0
                nullable: true
                type: integer
              statusReportingScope:
                default: ClusterScopeOnly
                description: "`NamespaceAccessible` copies the status to a ClusterResourcePlacementStatus in the one selected namespace."
                enum:
                - ClusterScopeOnly
                - NamespaceAccessible
                type: string
              strategy:
                description: How changes roll out, and how objects are applied and deleted.
                nullable: true
                properties:
                  applyStrategy:
                    description: How objects are written to a member, and what happens to drift and to objects that were there first.
                    nullable: true
                    properties:
                      allowCoOwnership:
                        default: false
                        description: Whether an object may have another owner. Two placements never share one.
                        type: boolean
                      comparisonOption:
                        default: PartialComparison
                        description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                        enum:
                        - PartialComparison
                        - FullComparison
                        type: string
                      serverSideApplyConfig:
                        description: For `ServerSideApply`.
                        nullable: true
                        properties:
                          force:
                            default: false
                            description: Whether to take fields from other managers, and so have no conflicts.
                            type: boolean
                        type: object
                      type:
                        default: ClientSideApply
                        description: |-
                          `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                          `ReportDiff` only reports differences.
                        enum:
                        - ClientSideApply
                        - ServerSideApply
                        - ReportDiff
                        type: string
                      whenToApply:
                        default: Always
                        description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                        enum:
                        - Always
                        - IfNotDrifted
                        type: string
                      whenToTakeOver:
                        default: Always
                        description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                        enum:
                        - Always
                        - IfNoDiff
                        - Never
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig))
                    - message: serverSideApplyConfig goes with the type ServerSideApply alone
                      rule: (self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig)) || !(oldSelf.type == 'ServerSideApply' || !has(oldSelf.serverSideApplyConfig))
                  deleteStrategy:
                    description: What happens to the placed objects when the placement is deleted.
                    nullable: true
                    properties:
                      propagationPolicy:
                        default: Delete
                        description: "`Delete` removes them from the members, but keeps volumes and what holds foreign objects. `Abandon` leaves all."
                        enum:
                        - Abandon
                        - Delete
                        type: string
                    type: object
                  reportBackStrategy:
                    description: Whether the status that objects have on members is copied to the hub.
                    nullable: true
                    properties:
                      destination:
                        description: "For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object."
                        enum:
                        - OriginalResource
                        - WorkAPI
                        nullable: true
                        type: string
                      type:
                        default: Disabled
                        description: "`Mirror` copies the status of each applied object to the hub."
                        enum:
                        - Disabled
                        - Mirror
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || (self.type != 'Mirror' || has(self.destination))
                    - message: "Mirror needs a destination: OriginalResource or WorkAPI"
                      rule: (self.type != 'Mirror' || has(self.destination)) || !(oldSelf.type != 'Mirror' || has(oldSelf.destination))
                  rollingUpdate:
                    description: The pace of a rolling update.
                    nullable: true
                    properties:
                      maxSurge:
                        default: 25%
                        description: How many clusters, or what percentage, may be added beyond the target number.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        default: 25%
                        description: How many clusters, or what percentage, may be unavailable while they change.
                        maxLength: 9
                        maximum: 2147483647.0
                        minimum: 0.0
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      unavailablePeriodSeconds:
                        default: 60
                        description: How long to wait on a cluster that holds objects whose availability cannot be tracked.
                        format: int64
                        minimum: 0.0
                        type: integer
                    type: object
                  type:
                    default: RollingUpdate
                    description: "`RollingUpdate` brings each revision to a few clusters at a time. With `External`, only staged runs do."
                    enum:
                    - RollingUpdate
                    - External
                    type: string
                type: object
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: policy cannot be removed, since every cluster would then be picked; empty it instead
              rule: has(self.policy) || !has(oldSelf.policy)
            - message: strategy.type cannot leave External, since what no run has released would then roll out
              rule: has(self.strategy) && self.strategy.type == 'External' || !(has(oldSelf.strategy) && oldSelf.strategy.type == 'External')
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              optionalOldSelf: true
              rule: oldSelf.hasValue() || (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1))
            - message: "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI"
              rule: (!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || has(self.policy) && self.policy.placementType != 'PickAll' && (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1)) || !(!has(oldSelf.strategy) || !has(oldSelf.strategy.reportBackStrategy) || oldSelf.strategy.reportBackStrategy.type != 'Mirror' || !has(oldSelf.strategy.reportBackStrategy.destination) || oldSelf.strategy.reportBackStrategy.destination != 'OriginalResource' || has(oldSelf.policy) && oldSelf.policy.placementType != 'PickAll' && (!has(oldSelf.policy.numberOfClusters) || oldSelf.policy.numberOfClusters <= 1) && (!has(oldSelf.policy.clusterNames) || size(oldSelf.policy.clusterNames) <= 1))
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: How the placement stands over all of its clusters.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedResourceIndex:
                description: The index of the resource snapshot that the conditions speak of.
                nullable: true
                type: string
              placementStatuses:
                description: How it stands on each cluster.
                items:
                  description: How a placement stands on one cluster.
                  properties:
                    applicableClusterResourceOverrides:
                      description: The snapshots of the ClusterResourceOverrides that fit the cluster.
                      items:
                        type: string
                      type: array
                    applicableResourceOverrides:
                      description: The snapshots of the ResourceOverrides that fit the cluster.
                      items:
                        properties:
                          name:
                            description: Its name there.
                            type: string
                          namespace:
                            description: The namespace that it is in.
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                    clusterName:
                      description: The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
                      type: string
                    conditions:
                      description: Each step from being picked to being available.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffedPlacements:
                      description: Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDiffedObservedTime:
                            description: Since when the object has differed.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When these differences were seen.
                            format: date-time
                            type: string
                          observedDiffs:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            nullable: true
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDiffedObservedTime
                        - kind
                        - name
                        - observationTime
                        - version
                        type: object
                      type: array
                    driftedPlacements:
                      description: Up to 100 placed objects that were changed on the member.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDriftedObservedTime:
                            description: Since when the object has had drift.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When this drift was seen.
                            format: date-time
                            type: string
                          observedDrifts:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDriftedObservedTime
                        - kind
                        - name
                        - observationTime
                        - targetClusterObservedGeneration
                        - version
                        type: object
                      type: array
                    failedPlacements:
                      description: Up to 100 objects that could not be applied, or are not available.
                      items:
                        properties:
                          condition:
                            description: What has failed, and why.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - condition
                        - kind
                        - name
                        - version
                        type: object
                      type: array
                    observedResourceIndex:
                      description: The index of the resource snapshot that these conditions speak of.
                      nullable: true
                      type: string
                  type: object
                type: array
              selectedResources:
                description: The objects that it selects on the hub.
                items:
                  properties:
                    envelope:
                      description: The envelope that carries it, if one does.
                      nullable: true
                      properties:
                        name:
                          description: The envelope's name.
                          type: string
                        namespace:
                          description: The namespace of a ResourceEnvelope.
                          type: string
                        type:
                          default: ""
                          description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                          type: string
                      required:
                      - name
                      type: object
                    group:
                      description: The object's API group, which is empty for the core group.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace, if it has one.
                      type: string
                    version:
                      description: Its API version within the group.
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ResourcePlacement
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceoverrides.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourceOverride
    plural: clusterresourceoverrides
    singular: clusterresourceoverride
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Adjusts cluster-scoped objects, or a namespace and all that it holds.
        properties:
          spec:
            description: Adjusts cluster-scoped objects, or a namespace and all that it holds.
            properties:
              clusterResourceSelectors:
                description: The objects to adjust, each by name. A Namespace stands for all that it holds too.
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: an override's selector needs a name
                    rule: has(self.name) && self.name != ''
                  - message: an override selects by name, and takes no labelSelector
                    rule: "!has(self.labelSelector)"
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: a selector is listed twice; remove one
                  rule: self.all(one, self.exists_one(other, other == one))
              placement:
                description: With none, it serves every placement.
                nullable: true
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  scope:
                    default: Cluster
                    description: "`Cluster` names a ClusterResourcePlacement, and `Namespaced` a ResourcePlacement beside the override."
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: placement.scope cannot be Namespaced here; for a ResourcePlacement, use a ResourceOverride
                  rule: self.scope != 'Namespaced'
              policy:
                description: What changes, on which clusters.
                properties:
                  overrideRules:
                    description: Each rule that fits a cluster applies, in this order.
                    items:
                      properties:
                        clusterSelector:
                          description: With none, the rule fits no cluster.
                          nullable: true
                          properties:
                            clusterSelectorTerms:
                              description: A cluster must meet one of these. With none, every cluster fits.
                              items:
                                properties:
                                  labelSelector:
                                    description: The labels that a cluster must have.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                        items:
                                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that the selector applies to.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                              type: string
                                            operator:
                                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                              items:
                                                maxLength: 63
                                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                          x-kubernetes-validations:
                                          - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        maxItems: 100
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        maxProperties: 100
                                        type: object
                                        x-kubernetes-validations:
                                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                          rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                                    type: object
                                  propertySelector:
                                    description: "In a placement's required term: what the cluster must report."
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                        items:
                                          properties:
                                            name:
                                              description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                              type: string
                                            operator:
                                              description: How the cluster's value, on the left, compares with the given one.
                                              enum:
                                              - Gt
                                              - Ge
                                              - Lt
                                              - Le
                                              - Eq
                                              - Ne
                                              type: string
                                            values:
                                              description: One quantity, such as `"4"` or `16Gi`.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                    nullable: true
                                    properties:
                                      name:
                                        description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                        type: string
                                      sortOrder:
                                        description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: an override's term needs a labelSelector, and takes no propertySelector or propertySorter
                                  rule: has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          description: "For `JSONPatch`: the edits, in order."
                          items:
                            properties:
                              op:
                                description: As in JSON Patch.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: A JSON pointer, such as `/spec/replicas`.
                                maxLength: 4096
                                type: string
                                x-kubernetes-validations:
                                - message: the path must start with /, and have no empty segment
                                  rule: self.matches(r'^(/\s*[^/\s][^/]*)+$')
                                - message: apiVersion, kind and status cannot be overridden
                                  rule: "!self.matches('^/(apiVersion|kind|status)(/|$)')"
                                - message: of metadata, only labels and annotations can be overridden
                                  rule: "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')"
                              value:
                                description: For `add` and `replace`. It may use `${MEMBER-CLUSTER-NAME}` and `${MEMBER-CLUSTER-LABEL-KEY-key}`.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          description: "`JSONPatch` edits the object, and `Delete` keeps it from the cluster."
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: jsonPatchOverrides goes with overrideType JSONPatch, which needs it
                        rule: (self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
            required:
            - clusterResourceSelectors
            - policy
            type: object
            x-kubernetes-validations:
            - message: placement cannot be added or removed, since with none an override serves every placement; create another override
              rule: has(self.placement) == has(oldSelf.placement)
        required:
        - spec
        title: ClusterResourceOverride
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Adjusts cluster-scoped objects, or a namespace and all that it holds.
        properties:
          spec:
            description: Adjusts cluster-scoped objects, or a namespace and all that it holds.
            properties:
              clusterResourceSelectors:
                description: The objects to adjust, each by name. A Namespace stands for all that it holds too.
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: an override's selector needs a name
                    rule: has(self.name) && self.name != ''
                  - message: an override selects by name, and takes no labelSelector
                    rule: "!has(self.labelSelector)"
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: a selector is listed twice; remove one
                  rule: self.all(one, self.exists_one(other, other == one))
              placement:
                description: With none, it serves every placement.
                nullable: true
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  scope:
                    default: Cluster
                    description: "`Cluster` names a ClusterResourcePlacement, and `Namespaced` a ResourcePlacement beside the override."
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: placement.scope cannot be Namespaced here; for a ResourcePlacement, use a ResourceOverride
                  rule: self.scope != 'Namespaced'
              policy:
                description: What changes, on which clusters.
                properties:
                  overrideRules:
                    description: Each rule that fits a cluster applies, in this order.
                    items:
                      properties:
                        clusterSelector:
                          description: With none, the rule fits no cluster.
                          nullable: true
                          properties:
                            clusterSelectorTerms:
                              description: A cluster must meet one of these. With none, every cluster fits.
                              items:
                                properties:
                                  labelSelector:
                                    description: The labels that a cluster must have.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                        items:
                                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that the selector applies to.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                              type: string
                                            operator:
                                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                              items:
                                                maxLength: 63
                                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                          x-kubernetes-validations:
                                          - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        maxItems: 100
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        maxProperties: 100
                                        type: object
                                        x-kubernetes-validations:
                                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                          rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                                    type: object
                                  propertySelector:
                                    description: "In a placement's required term: what the cluster must report."
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                        items:
                                          properties:
                                            name:
                                              description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                              type: string
                                            operator:
                                              description: How the cluster's value, on the left, compares with the given one.
                                              enum:
                                              - Gt
                                              - Ge
                                              - Lt
                                              - Le
                                              - Eq
                                              - Ne
                                              type: string
                                            values:
                                              description: One quantity, such as `"4"` or `16Gi`.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                    nullable: true
                                    properties:
                                      name:
                                        description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                        type: string
                                      sortOrder:
                                        description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: an override's term needs a labelSelector, and takes no propertySelector or propertySorter
                                  rule: has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          description: "For `JSONPatch`: the edits, in order."
                          items:
                            properties:
                              op:
                                description: As in JSON Patch.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: A JSON pointer, such as `/spec/replicas`.
                                maxLength: 4096
                                type: string
                                x-kubernetes-validations:
                                - message: the path must start with /, and have no empty segment
                                  rule: self.matches(r'^(/\s*[^/\s][^/]*)+$')
                                - message: apiVersion, kind and status cannot be overridden
                                  rule: "!self.matches('^/(apiVersion|kind|status)(/|$)')"
                                - message: of metadata, only labels and annotations can be overridden
                                  rule: "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')"
                              value:
                                description: For `add` and `replace`. It may use `${MEMBER-CLUSTER-NAME}` and `${MEMBER-CLUSTER-LABEL-KEY-key}`.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          description: "`JSONPatch` edits the object, and `Delete` keeps it from the cluster."
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: jsonPatchOverrides goes with overrideType JSONPatch, which needs it
                        rule: (self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
            required:
            - clusterResourceSelectors
            - policy
            type: object
            x-kubernetes-validations:
            - message: placement cannot be added or removed, since with none an override serves every placement; create another override
              rule: has(self.placement) == has(oldSelf.placement)
        required:
        - spec
        title: ClusterResourceOverride
        type: object
    served: true
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Adjusts cluster-scoped objects, or a namespace and all that it holds.
        properties:
          spec:
            description: Adjusts cluster-scoped objects, or a namespace and all that it holds.
            properties:
              clusterResourceSelectors:
                description: The objects to adjust, each by name. A Namespace stands for all that it holds too.
                items:
                  description: "Selects objects of one kind: by name, by labels, or all."
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Namespace`.
                      type: string
                    labelSelector:
                      description: The objects with these labels, in place of a `name`.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                    name:
                      description: One object. With none, all that fit `labelSelector`.
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      description: "For a Namespace: how much of its contents goes with it."
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: an override's selector needs a name
                    rule: has(self.name) && self.name != ''
                  - message: an override selects by name, and takes no labelSelector
                    rule: "!has(self.labelSelector)"
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: a selector is listed twice; remove one
                  rule: self.all(one, self.exists_one(other, other == one))
              placement:
                description: With none, it serves every placement.
                nullable: true
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  scope:
                    default: Cluster
                    description: "`Cluster` names a ClusterResourcePlacement, and `Namespaced` a ResourcePlacement beside the override."
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: placement.scope cannot be Namespaced here; for a ResourcePlacement, use a ResourceOverride
                  rule: self.scope != 'Namespaced'
              policy:
                description: What changes, on which clusters.
                properties:
                  overrideRules:
                    description: Each rule that fits a cluster applies, in this order.
                    items:
                      properties:
                        clusterSelector:
                          description: With none, the rule fits no cluster.
                          nullable: true
                          properties:
                            clusterSelectorTerms:
                              description: A cluster must meet one of these. With none, every cluster fits.
                              items:
                                properties:
                                  labelSelector:
                                    description: The labels that a cluster must have.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                        items:
                                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that the selector applies to.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                              type: string
                                            operator:
                                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                              items:
                                                maxLength: 63
                                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                          x-kubernetes-validations:
                                          - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        maxItems: 100
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        maxProperties: 100
                                        type: object
                                        x-kubernetes-validations:
                                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                          rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                                    type: object
                                  propertySelector:
                                    description: "In a placement's required term: what the cluster must report."
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                        items:
                                          properties:
                                            name:
                                              description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                              type: string
                                            operator:
                                              description: How the cluster's value, on the left, compares with the given one.
                                              enum:
                                              - Gt
                                              - Ge
                                              - Lt
                                              - Le
                                              - Eq
                                              - Ne
                                              type: string
                                            values:
                                              description: One quantity, such as `"4"` or `16Gi`.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                    nullable: true
                                    properties:
                                      name:
                                        description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                        type: string
                                      sortOrder:
                                        description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: an override's term needs a labelSelector, and takes no propertySelector or propertySorter
                                  rule: has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          description: "For `JSONPatch`: the edits, in order."
                          items:
                            properties:
                              op:
                                description: As in JSON Patch.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: A JSON pointer, such as `/spec/replicas`.
                                maxLength: 4096
                                type: string
                                x-kubernetes-validations:
                                - message: the path must start with /, and have no empty segment
                                  rule: self.matches(r'^(/\s*[^/\s][^/]*)+$')
                                - message: apiVersion, kind and status cannot be overridden
                                  rule: "!self.matches('^/(apiVersion|kind|status)(/|$)')"
                                - message: of metadata, only labels and annotations can be overridden
                                  rule: "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')"
                              value:
                                description: For `add` and `replace`. It may use `${MEMBER-CLUSTER-NAME}` and `${MEMBER-CLUSTER-LABEL-KEY-key}`.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          description: "`JSONPatch` edits the object, and `Delete` keeps it from the cluster."
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: jsonPatchOverrides goes with overrideType JSONPatch, which needs it
                        rule: (self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
            required:
            - clusterResourceSelectors
            - policy
            type: object
            x-kubernetes-validations:
            - message: placement cannot be added or removed, since with none an override serves every placement; create another override
              rule: has(self.placement) == has(oldSelf.placement)
        required:
        - spec
        title: ClusterResourceOverride
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceoverrides.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ResourceOverride
    plural: resourceoverrides
    singular: resourceoverride
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Adjusts objects of its own namespace.
        properties:
          spec:
            description: Adjusts objects of its own namespace.
            properties:
              placement:
                description: With none, it serves every placement.
                nullable: true
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  scope:
                    default: Cluster
                    description: "`Cluster` names a ClusterResourcePlacement, and `Namespaced` a ResourcePlacement beside the override."
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                    x-kubernetes-validations:
                    - message: placement.scope is immutable; create another override
                      rule: self == oldSelf
                required:
                - name
                type: object
              policy:
                description: What changes, on which clusters.
                properties:
                  overrideRules:
                    description: Each rule that fits a cluster applies, in this order.
                    items:
                      properties:
                        clusterSelector:
                          description: With none, the rule fits no cluster.
                          nullable: true
                          properties:
                            clusterSelectorTerms:
                              description: A cluster must meet one of these. With none, every cluster fits.
                              items:
                                properties:
                                  labelSelector:
                                    description: The labels that a cluster must have.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                        items:
                                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that the selector applies to.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                              type: string
                                            operator:
                                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                              items:
                                                maxLength: 63
                                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                          x-kubernetes-validations:
                                          - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        maxItems: 100
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        maxProperties: 100
                                        type: object
                                        x-kubernetes-validations:
                                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                          rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                                    type: object
                                  propertySelector:
                                    description: "In a placement's required term: what the cluster must report."
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                        items:
                                          properties:
                                            name:
                                              description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                              type: string
                                            operator:
                                              description: How the cluster's value, on the left, compares with the given one.
                                              enum:
                                              - Gt
                                              - Ge
                                              - Lt
                                              - Le
                                              - Eq
                                              - Ne
                                              type: string
                                            values:
                                              description: One quantity, such as `"4"` or `16Gi`.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                    nullable: true
                                    properties:
                                      name:
                                        description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                        type: string
                                      sortOrder:
                                        description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: an override's term needs a labelSelector, and takes no propertySelector or propertySorter
                                  rule: has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          description: "For `JSONPatch`: the edits, in order."
                          items:
                            properties:
                              op:
                                description: As in JSON Patch.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: A JSON pointer, such as `/spec/replicas`.
                                maxLength: 4096
                                type: string
                                x-kubernetes-validations:
                                - message: the path must start with /, and have no empty segment
                                  rule: self.matches(r'^(/\s*[^/\s][^/]*)+$')
                                - message: apiVersion, kind and status cannot be overridden
                                  rule: "!self.matches('^/(apiVersion|kind|status)(/|$)')"
                                - message: of metadata, only labels and annotations can be overridden
                                  rule: "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')"
                              value:
                                description: For `add` and `replace`. It may use `${MEMBER-CLUSTER-NAME}` and `${MEMBER-CLUSTER-LABEL-KEY-key}`.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          description: "`JSONPatch` edits the object, and `Delete` keeps it from the cluster."
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: jsonPatchOverrides goes with overrideType JSONPatch, which needs it
                        rule: (self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
              resourceSelectors:
                description: The objects to adjust, each by name.
                items:
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Deployment`.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - name
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: an override's selector needs a name
                    rule: has(self.name) && self.name != ''
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: a selector is listed twice; remove one
                  rule: self.all(one, self.exists_one(other, other == one))
            required:
            - policy
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: placement cannot be added or removed, since with none an override serves every placement; create another override
              rule: has(self.placement) == has(oldSelf.placement)
        required:
        - spec
        title: ResourceOverride
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Adjusts objects of its own namespace.
        properties:
          spec:
            description: Adjusts objects of its own namespace.
            properties:
              placement:
                description: With none, it serves every placement.
                nullable: true
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  scope:
                    default: Cluster
                    description: "`Cluster` names a ClusterResourcePlacement, and `Namespaced` a ResourcePlacement beside the override."
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                    x-kubernetes-validations:
                    - message: placement.scope is immutable; create another override
                      rule: self == oldSelf
                required:
                - name
                type: object
              policy:
                description: What changes, on which clusters.
                properties:
                  overrideRules:
                    description: Each rule that fits a cluster applies, in this order.
                    items:
                      properties:
                        clusterSelector:
                          description: With none, the rule fits no cluster.
                          nullable: true
                          properties:
                            clusterSelectorTerms:
                              description: A cluster must meet one of these. With none, every cluster fits.
                              items:
                                properties:
                                  labelSelector:
                                    description: The labels that a cluster must have.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                        items:
                                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that the selector applies to.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                              type: string
                                            operator:
                                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                              items:
                                                maxLength: 63
                                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                          x-kubernetes-validations:
                                          - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        maxItems: 100
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        maxProperties: 100
                                        type: object
                                        x-kubernetes-validations:
                                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                          rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                                    type: object
                                  propertySelector:
                                    description: "In a placement's required term: what the cluster must report."
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                        items:
                                          properties:
                                            name:
                                              description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                              type: string
                                            operator:
                                              description: How the cluster's value, on the left, compares with the given one.
                                              enum:
                                              - Gt
                                              - Ge
                                              - Lt
                                              - Le
                                              - Eq
                                              - Ne
                                              type: string
                                            values:
                                              description: One quantity, such as `"4"` or `16Gi`.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                    nullable: true
                                    properties:
                                      name:
                                        description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                        type: string
                                      sortOrder:
                                        description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: an override's term needs a labelSelector, and takes no propertySelector or propertySorter
                                  rule: has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          description: "For `JSONPatch`: the edits, in order."
                          items:
                            properties:
                              op:
                                description: As in JSON Patch.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: A JSON pointer, such as `/spec/replicas`.
                                maxLength: 4096
                                type: string
                                x-kubernetes-validations:
                                - message: the path must start with /, and have no empty segment
                                  rule: self.matches(r'^(/\s*[^/\s][^/]*)+$')
                                - message: apiVersion, kind and status cannot be overridden
                                  rule: "!self.matches('^/(apiVersion|kind|status)(/|$)')"
                                - message: of metadata, only labels and annotations can be overridden
                                  rule: "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')"
                              value:
                                description: For `add` and `replace`. It may use `${MEMBER-CLUSTER-NAME}` and `${MEMBER-CLUSTER-LABEL-KEY-key}`.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          description: "`JSONPatch` edits the object, and `Delete` keeps it from the cluster."
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: jsonPatchOverrides goes with overrideType JSONPatch, which needs it
                        rule: (self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
              resourceSelectors:
                description: The objects to adjust, each by name.
                items:
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Deployment`.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - name
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: an override's selector needs a name
                    rule: has(self.name) && self.name != ''
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: a selector is listed twice; remove one
                  rule: self.all(one, self.exists_one(other, other == one))
            required:
            - policy
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: placement cannot be added or removed, since with none an override serves every placement; create another override
              rule: has(self.placement) == has(oldSelf.placement)
        required:
        - spec
        title: ResourceOverride
        type: object
    served: true
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Adjusts objects of its own namespace.
        properties:
          spec:
            description: Adjusts objects of its own namespace.
            properties:
              placement:
                description: With none, it serves every placement.
                nullable: true
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  scope:
                    default: Cluster
                    description: "`Cluster` names a ClusterResourcePlacement, and `Namespaced` a ResourcePlacement beside the override."
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                    x-kubernetes-validations:
                    - message: placement.scope is immutable; create another override
                      rule: self == oldSelf
                required:
                - name
                type: object
              policy:
                description: What changes, on which clusters.
                properties:
                  overrideRules:
                    description: Each rule that fits a cluster applies, in this order.
                    items:
                      properties:
                        clusterSelector:
                          description: With none, the rule fits no cluster.
                          nullable: true
                          properties:
                            clusterSelectorTerms:
                              description: A cluster must meet one of these. With none, every cluster fits.
                              items:
                                properties:
                                  labelSelector:
                                    description: The labels that a cluster must have.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                                        items:
                                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that the selector applies to.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                              type: string
                                            operator:
                                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                              items:
                                                maxLength: 63
                                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                          x-kubernetes-validations:
                                          - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        maxItems: 100
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        maxProperties: 100
                                        type: object
                                        x-kubernetes-validations:
                                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                                          rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                                    type: object
                                  propertySelector:
                                    description: "In a placement's required term: what the cluster must report."
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: A cluster must meet all of these. One that lacks a property meets no expression about it.
                                        items:
                                          properties:
                                            name:
                                              description: Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
                                              type: string
                                            operator:
                                              description: How the cluster's value, on the left, compares with the given one.
                                              enum:
                                              - Gt
                                              - Ge
                                              - Lt
                                              - Le
                                              - Eq
                                              - Ne
                                              type: string
                                            values:
                                              description: One quantity, such as `"4"` or `16Gi`.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    description: "In a placement's preferred term: shares the weight out by what each cluster reports."
                                    nullable: true
                                    properties:
                                      name:
                                        description: Such as `resources.kubernetes-fleet.io/available-memory`.
                                        type: string
                                      sortOrder:
                                        description: "`Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least."
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: an override's term needs a labelSelector, and takes no propertySelector or propertySorter
                                  rule: has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          description: "For `JSONPatch`: the edits, in order."
                          items:
                            properties:
                              op:
                                description: As in JSON Patch.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: A JSON pointer, such as `/spec/replicas`.
                                maxLength: 4096
                                type: string
                                x-kubernetes-validations:
                                - message: the path must start with /, and have no empty segment
                                  rule: self.matches(r'^(/\s*[^/\s][^/]*)+$')
                                - message: apiVersion, kind and status cannot be overridden
                                  rule: "!self.matches('^/(apiVersion|kind|status)(/|$)')"
                                - message: of metadata, only labels and annotations can be overridden
                                  rule: "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')"
                              value:
                                description: For `add` and `replace`. It may use `${MEMBER-CLUSTER-NAME}` and `${MEMBER-CLUSTER-LABEL-KEY-key}`.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          description: "`JSONPatch` edits the object, and `Delete` keeps it from the cluster."
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: jsonPatchOverrides goes with overrideType JSONPatch, which needs it
                        rule: (self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
              resourceSelectors:
                description: The objects to adjust, each by name.
                items:
                  properties:
                    group:
                      description: Empty for the core group.
                      type: string
                    kind:
                      description: Such as `Deployment`.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    version:
                      description: The API version within the group, such as `v1`.
                      type: string
                  required:
                  - group
                  - kind
                  - name
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: an override's selector needs a name
                    rule: has(self.name) && self.name != ''
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: a selector is listed twice; remove one
                  rule: self.all(one, self.exists_one(other, other == one))
            required:
            - policy
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - message: placement cannot be added or removed, since with none an override serves every placement; create another override
              rule: has(self.placement) == has(oldSelf.placement)
        required:
        - spec
        title: ResourceOverride
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceenvelopes.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourceEnvelope
    plural: clusterresourceenvelopes
    singular: clusterresourceenvelope
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: Wraps objects that are delivered but must not take effect on the hub.
        properties:
          data:
            additionalProperties:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            description: Whole objects, under any keys.
            maxProperties: 50
            minProperties: 1
            type: object
        required:
        - data
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceenvelopes.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ResourceEnvelope
    plural: resourceenvelopes
    singular: resourceenvelope
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: Wraps objects that are delivered but must not take effect on the hub.
        properties:
          data:
            additionalProperties:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            description: Whole objects, under any keys.
            maxProperties: 50
            minProperties: 1
            type: object
        required:
        - data
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: works.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: Work
    plural: works
    singular: work
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Applied")].status
      name: Applied
      type: string
    - jsonPath: .status.conditions[?(@.type=="Available")].status
      name: Available
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The objects that one member is to hold.
        properties:
          spec:
            description: The objects that one member is to hold.
            properties:
              applyStrategy:
                description: How the objects are written, and what happens to drift and to objects that were there first.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              reportBackStrategy:
                description: Whether the objects' status is copied to the hub.
                nullable: true
                properties:
                  destination:
                    description: "For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object."
                    nullable: true
                    type: string
                  type:
                    default: Disabled
                    description: "`Mirror` copies the status of each applied object to the hub."
                    enum:
                    - Disabled
                    - Mirror
                    type: string
                type: object
              workload:
                default: {}
                description: What the member is to hold.
                properties:
                  manifests:
                    description: Whole objects, as overrides and policies have rendered them for this member.
                    items:
                      type: object
                      x-kubernetes-embedded-resource: true
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                default: []
                description: How the Work stands as a whole.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              manifestConditions:
                description: How each object stands.
                items:
                  properties:
                    backReportedStatus:
                      description: The object's status on the member, under `Mirror`.
                      nullable: true
                      properties:
                        observationTime:
                          description: When the status was first seen as it is.
                          format: date-time
                          type: string
                        observedStatus:
                          description: The object's `apiVersion`, `kind` and `status`.
                          nullable: true
                          type: object
                          x-kubernetes-embedded-resource: true
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - observationTime
                      type: object
                    conditions:
                      default: []
                      description: Whether it is applied and available, or has been compared.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffDetails:
                      description: How an object that is not ours, or is only reported on, differs from its manifest.
                      nullable: true
                      properties:
                        firstDiffedObservedTime:
                          description: Since when the object has differed.
                          format: date-time
                          type: string
                        observationTime:
                          description: When these differences were seen.
                          format: date-time
                          type: string
                        observedDiffs:
                          default: []
                          description: The fields that differ.
                          items:
                            properties:
                              path:
                                description: The field, as a JSON pointer.
                                type: string
                              valueInHub:
                                description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                              valueInMember:
                                description: Its value on the member, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        observedInMemberClusterGeneration:
                          description: The object's generation when it was compared.
                          format: int64
                          nullable: true
                          type: integer
                      required:
                      - firstDiffedObservedTime
                      - observationTime
                      type: object
                    driftDetails:
                      description: How an object of ours differs from its manifest.
                      nullable: true
                      properties:
                        firstDriftedObservedTime:
                          description: Since when the object has had drift.
                          format: date-time
                          type: string
                        observationTime:
                          description: When this drift was seen.
                          format: date-time
                          type: string
                        observedDrifts:
                          default: []
                          description: The fields that differ.
                          items:
                            properties:
                              path:
                                description: The field, as a JSON pointer.
                                type: string
                              valueInHub:
                                description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                              valueInMember:
                                description: Its value on the member, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        observedInMemberClusterGeneration:
                          description: The object's generation when it was compared.
                          format: int64
                          type: integer
                      required:
                      - firstDriftedObservedTime
                      - observationTime
                      - observedInMemberClusterGeneration
                      type: object
                    identifier:
                      description: Which object this is.
                      properties:
                        group:
                          description: Its API group, which is empty for the core group.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace, if it has one.
                          type: string
                        ordinal:
                          default: 0
                          description: The object's position among the Work's manifests, from 0.
                          format: int64
                          type: integer
                        resource:
                          description: Its kind's name in URLs, such as `deployments`.
                          type: string
                        version:
                          description: Its API version within the group.
                          type: string
                      type: object
                  required:
                  - identifier
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Work
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Applied")].status
      name: Applied
      type: string
    - jsonPath: .status.conditions[?(@.type=="Available")].status
      name: Available
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: The objects that one member is to hold.
        properties:
          spec:
            description: The objects that one member is to hold.
            properties:
              applyStrategy:
                description: How the objects are written, and what happens to drift and to objects that were there first.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              reportBackStrategy:
                description: Whether the objects' status is copied to the hub.
                nullable: true
                properties:
                  destination:
                    description: "For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object."
                    nullable: true
                    type: string
                  type:
                    default: Disabled
                    description: "`Mirror` copies the status of each applied object to the hub."
                    enum:
                    - Disabled
                    - Mirror
                    type: string
                type: object
              workload:
                default: {}
                description: What the member is to hold.
                properties:
                  manifests:
                    description: Whole objects, as overrides and policies have rendered them for this member.
                    items:
                      type: object
                      x-kubernetes-embedded-resource: true
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                default: []
                description: How the Work stands as a whole.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              manifestConditions:
                description: How each object stands.
                items:
                  properties:
                    backReportedStatus:
                      description: The object's status on the member, under `Mirror`.
                      nullable: true
                      properties:
                        observationTime:
                          description: When the status was first seen as it is.
                          format: date-time
                          type: string
                        observedStatus:
                          description: The object's `apiVersion`, `kind` and `status`.
                          nullable: true
                          type: object
                          x-kubernetes-embedded-resource: true
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - observationTime
                      type: object
                    conditions:
                      default: []
                      description: Whether it is applied and available, or has been compared.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffDetails:
                      description: How an object that is not ours, or is only reported on, differs from its manifest.
                      nullable: true
                      properties:
                        firstDiffedObservedTime:
                          description: Since when the object has differed.
                          format: date-time
                          type: string
                        observationTime:
                          description: When these differences were seen.
                          format: date-time
                          type: string
                        observedDiffs:
                          default: []
                          description: The fields that differ.
                          items:
                            properties:
                              path:
                                description: The field, as a JSON pointer.
                                type: string
                              valueInHub:
                                description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                              valueInMember:
                                description: Its value on the member, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        observedInMemberClusterGeneration:
                          description: The object's generation when it was compared.
                          format: int64
                          nullable: true
                          type: integer
                      required:
                      - firstDiffedObservedTime
                      - observationTime
                      type: object
                    driftDetails:
                      description: How an object of ours differs from its manifest.
                      nullable: true
                      properties:
                        firstDriftedObservedTime:
                          description: Since when the object has had drift.
                          format: date-time
                          type: string
                        observationTime:
                          description: When this drift was seen.
                          format: date-time
                          type: string
                        observedDrifts:
                          default: []
                          description: The fields that differ.
                          items:
                            properties:
                              path:
                                description: The field, as a JSON pointer.
                                type: string
                              valueInHub:
                                description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                              valueInMember:
                                description: Its value on the member, if it has one there. A Secret's is redacted.
                                nullable: true
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        observedInMemberClusterGeneration:
                          description: The object's generation when it was compared.
                          format: int64
                          type: integer
                      required:
                      - firstDriftedObservedTime
                      - observationTime
                      - observedInMemberClusterGeneration
                      type: object
                    identifier:
                      description: Which object this is.
                      properties:
                        group:
                          description: Its API group, which is empty for the core group.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace, if it has one.
                          type: string
                        ordinal:
                          default: 0
                          description: The object's position among the Work's manifests, from 0.
                          format: int64
                          type: integer
                        resource:
                          description: Its kind's name in URLs, such as `deployments`.
                          type: string
                        version:
                          description: Its API version within the group.
                          type: string
                      type: object
                  required:
                  - identifier
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Work
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceplacementstatuses.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourcePlacementStatus
    plural: clusterresourceplacementstatuses
    shortNames:
    - crps
    singular: clusterresourceplacementstatus
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .sourceStatus.observedResourceIndex
      name: Resource-Index
      type: string
    - jsonPath: .sourceStatus.conditions[?(@.type=="Progressing")].reason
      name: Rollout
      type: string
    - jsonPath: .lastUpdatedTime
      name: Last-Updated
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The status of the ClusterResourcePlacement of this name, whose `statusReportingScope` is `NamespaceAccessible`. The hub writes it, and puts back any edit.
        properties:
          lastUpdatedTime:
            description: When the hub last wrote it.
            format: date-time
            type: string
          sourceStatus:
            description: The placement's status, without the values of objects outside this namespace.
            nullable: true
            properties:
              conditions:
                description: How the placement stands over all of its clusters.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedResourceIndex:
                description: The index of the resource snapshot that the conditions speak of.
                nullable: true
                type: string
              placementStatuses:
                description: How it stands on each cluster.
                items:
                  description: How a placement stands on one cluster.
                  properties:
                    applicableClusterResourceOverrides:
                      description: The snapshots of the ClusterResourceOverrides that fit the cluster.
                      items:
                        type: string
                      type: array
                    applicableResourceOverrides:
                      description: The snapshots of the ResourceOverrides that fit the cluster.
                      items:
                        properties:
                          name:
                            description: Its name there.
                            type: string
                          namespace:
                            description: The namespace that it is in.
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                    clusterName:
                      description: The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
                      type: string
                    conditions:
                      description: Each step from being picked to being available.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffedPlacements:
                      description: Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDiffedObservedTime:
                            description: Since when the object has differed.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When these differences were seen.
                            format: date-time
                            type: string
                          observedDiffs:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            nullable: true
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDiffedObservedTime
                        - kind
                        - name
                        - observationTime
                        - version
                        type: object
                      type: array
                    driftedPlacements:
                      description: Up to 100 placed objects that were changed on the member.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDriftedObservedTime:
                            description: Since when the object has had drift.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When this drift was seen.
                            format: date-time
                            type: string
                          observedDrifts:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDriftedObservedTime
                        - kind
                        - name
                        - observationTime
                        - targetClusterObservedGeneration
                        - version
                        type: object
                      type: array
                    failedPlacements:
                      description: Up to 100 objects that could not be applied, or are not available.
                      items:
                        properties:
                          condition:
                            description: What has failed, and why.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - condition
                        - kind
                        - name
                        - version
                        type: object
                      type: array
                    observedResourceIndex:
                      description: The index of the resource snapshot that these conditions speak of.
                      nullable: true
                      type: string
                  type: object
                type: array
              selectedResources:
                description: The objects that it selects on the hub.
                items:
                  properties:
                    envelope:
                      description: The envelope that carries it, if one does.
                      nullable: true
                      properties:
                        name:
                          description: The envelope's name.
                          type: string
                        namespace:
                          description: The namespace of a ResourceEnvelope.
                          type: string
                        type:
                          default: ""
                          description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                          type: string
                      required:
                      - name
                      type: object
                    group:
                      description: The object's API group, which is empty for the core group.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace, if it has one.
                      type: string
                    version:
                      description: Its API version within the group.
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                type: array
            type: object
        required:
        - sourceStatus
        - lastUpdatedTime
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .sourceStatus.observedResourceIndex
      name: Resource-Index
      type: string
    - jsonPath: .sourceStatus.conditions[?(@.type=="Progressing")].reason
      name: Rollout
      type: string
    - jsonPath: .lastUpdatedTime
      name: Last-Updated
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: The status of the ClusterResourcePlacement of this name, whose `statusReportingScope` is `NamespaceAccessible`. The hub writes it, and puts back any edit.
        properties:
          lastUpdatedTime:
            description: When the hub last wrote it.
            format: date-time
            type: string
          sourceStatus:
            description: The placement's status, without the values of objects outside this namespace.
            nullable: true
            properties:
              conditions:
                description: How the placement stands over all of its clusters.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedResourceIndex:
                description: The index of the resource snapshot that the conditions speak of.
                nullable: true
                type: string
              placementStatuses:
                description: How it stands on each cluster.
                items:
                  description: How a placement stands on one cluster.
                  properties:
                    applicableClusterResourceOverrides:
                      description: The snapshots of the ClusterResourceOverrides that fit the cluster.
                      items:
                        type: string
                      type: array
                    applicableResourceOverrides:
                      description: The snapshots of the ResourceOverrides that fit the cluster.
                      items:
                        properties:
                          name:
                            description: Its name there.
                            type: string
                          namespace:
                            description: The namespace that it is in.
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                    clusterName:
                      description: The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
                      type: string
                    conditions:
                      description: Each step from being picked to being available.
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    diffedPlacements:
                      description: Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDiffedObservedTime:
                            description: Since when the object has differed.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When these differences were seen.
                            format: date-time
                            type: string
                          observedDiffs:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            nullable: true
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDiffedObservedTime
                        - kind
                        - name
                        - observationTime
                        - version
                        type: object
                      type: array
                    driftedPlacements:
                      description: Up to 100 placed objects that were changed on the member.
                      items:
                        properties:
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          firstDriftedObservedTime:
                            description: Since when the object has had drift.
                            format: date-time
                            type: string
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          observationTime:
                            description: When this drift was seen.
                            format: date-time
                            type: string
                          observedDrifts:
                            default: []
                            description: The fields that differ.
                            items:
                              properties:
                                path:
                                  description: The field, as a JSON pointer.
                                  type: string
                                valueInHub:
                                  description: Its value in the manifest, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                                valueInMember:
                                  description: Its value on the member, if it has one there. A Secret's is redacted.
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            type: array
                          targetClusterObservedGeneration:
                            description: The object's generation on the member when it was compared.
                            format: int64
                            type: integer
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - firstDriftedObservedTime
                        - kind
                        - name
                        - observationTime
                        - targetClusterObservedGeneration
                        - version
                        type: object
                      type: array
                    failedPlacements:
                      description: Up to 100 objects that could not be applied, or are not available.
                      items:
                        properties:
                          condition:
                            description: What has failed, and why.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          envelope:
                            description: The envelope that carries it, if one does.
                            nullable: true
                            properties:
                              name:
                                description: The envelope's name.
                                type: string
                              namespace:
                                description: The namespace of a ResourceEnvelope.
                                type: string
                              type:
                                default: ""
                                description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                                type: string
                            required:
                            - name
                            type: object
                          group:
                            description: The object's API group, which is empty for the core group.
                            type: string
                          kind:
                            description: Its kind.
                            type: string
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace, if it has one.
                            type: string
                          version:
                            description: Its API version within the group.
                            type: string
                        required:
                        - condition
                        - kind
                        - name
                        - version
                        type: object
                      type: array
                    observedResourceIndex:
                      description: The index of the resource snapshot that these conditions speak of.
                      nullable: true
                      type: string
                  type: object
                type: array
              selectedResources:
                description: The objects that it selects on the hub.
                items:
                  properties:
                    envelope:
                      description: The envelope that carries it, if one does.
                      nullable: true
                      properties:
                        name:
                          description: The envelope's name.
                          type: string
                        namespace:
                          description: The namespace of a ResourceEnvelope.
                          type: string
                        type:
                          default: ""
                          description: "`ResourceEnvelope` or `ClusterResourceEnvelope`."
                          type: string
                      required:
                      - name
                      type: object
                    group:
                      description: The object's API group, which is empty for the core group.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace, if it has one.
                      type: string
                    version:
                      description: Its API version within the group.
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                type: array
            type: object
        required:
        - sourceStatus
        - lastUpdatedTime
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterstagedupdatestrategies.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterStagedUpdateStrategy
    plural: clusterstagedupdatestrategies
    shortNames:
    - csus
    singular: clusterstagedupdatestrategy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The stages for runs of ClusterResourcePlacements.
        properties:
          spec:
            description: The stages for runs of ClusterResourcePlacements.
            properties:
              stages:
                description: In the order in which they run.
                items:
                  properties:
                    afterStageTasks:
                      description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 2
                      type: array
                      x-kubernetes-validations:
                      - message: the two tasks are of one type; remove one
                        rule: size(self) != 2 || self[0].type != self[1].type
                    beforeStageTasks:
                      description: An approval that the stage needs before it opens.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: only an Approval can come before a stage
                          rule: self.type == 'Approval'
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 1
                      type: array
                    labelSelector:
                      description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                          x-kubernetes-validations:
                          - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                            rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    maxConcurrency:
                      default: 1
                      description: How many clusters, or what percentage of the stage, may change at once.
                      maxLength: 4
                      maximum: 2147483647.0
                      minimum: 1.0
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: Small letters and digits. It is unique within the strategy.
                      maxLength: 63
                      pattern: ^[a-z0-9]+$
                      type: string
                    sortingLabelKey:
                      description: Clusters start in the order of this label's integer value, and then of their names.
                      maxLength: 317
                      nullable: true
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 31
                type: array
                x-kubernetes-validations:
                - message: two stages have the same name; rename one
                  rule: self.all(one, self.exists_one(other, other.name == one.name))
            required:
            - stages
            type: object
        required:
        - spec
        title: ClusterStagedUpdateStrategy
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: The stages for runs of ClusterResourcePlacements.
        properties:
          spec:
            description: The stages for runs of ClusterResourcePlacements.
            properties:
              stages:
                description: In the order in which they run.
                items:
                  properties:
                    afterStageTasks:
                      description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 2
                      type: array
                      x-kubernetes-validations:
                      - message: the two tasks are of one type; remove one
                        rule: size(self) != 2 || self[0].type != self[1].type
                    beforeStageTasks:
                      description: An approval that the stage needs before it opens.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: only an Approval can come before a stage
                          rule: self.type == 'Approval'
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 1
                      type: array
                    labelSelector:
                      description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                          x-kubernetes-validations:
                          - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                            rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    maxConcurrency:
                      default: 1
                      description: How many clusters, or what percentage of the stage, may change at once.
                      maxLength: 4
                      maximum: 2147483647.0
                      minimum: 1.0
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: Small letters and digits. It is unique within the strategy.
                      maxLength: 63
                      pattern: ^[a-z0-9]+$
                      type: string
                    sortingLabelKey:
                      description: Clusters start in the order of this label's integer value, and then of their names.
                      maxLength: 317
                      nullable: true
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 31
                type: array
                x-kubernetes-validations:
                - message: two stages have the same name; rename one
                  rule: self.all(one, self.exists_one(other, other.name == one.name))
            required:
            - stages
            type: object
        required:
        - spec
        title: ClusterStagedUpdateStrategy
        type: object
    served: true
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The stages for runs of ClusterResourcePlacements.
        properties:
          spec:
            description: The stages for runs of ClusterResourcePlacements.
            properties:
              stages:
                description: In the order in which they run.
                items:
                  properties:
                    afterStageTasks:
                      description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 2
                      type: array
                      x-kubernetes-validations:
                      - message: the two tasks are of one type; remove one
                        rule: size(self) != 2 || self[0].type != self[1].type
                    beforeStageTasks:
                      description: An approval that the stage needs before it opens.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: only an Approval can come before a stage
                          rule: self.type == 'Approval'
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 1
                      type: array
                    labelSelector:
                      description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                          x-kubernetes-validations:
                          - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                            rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    maxConcurrency:
                      default: 1
                      description: How many clusters, or what percentage of the stage, may change at once.
                      maxLength: 4
                      maximum: 2147483647.0
                      minimum: 1.0
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: Small letters and digits. It is unique within the strategy.
                      maxLength: 63
                      pattern: ^[a-z0-9]+$
                      type: string
                    sortingLabelKey:
                      description: Clusters start in the order of this label's integer value, and then of their names.
                      maxLength: 317
                      nullable: true
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 31
                type: array
                x-kubernetes-validations:
                - message: two stages have the same name; rename one
                  rule: self.all(one, self.exists_one(other, other.name == one.name))
            required:
            - stages
            type: object
        required:
        - spec
        title: ClusterStagedUpdateStrategy
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stagedupdatestrategies.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: StagedUpdateStrategy
    plural: stagedupdatestrategies
    shortNames:
    - sus
    singular: stagedupdatestrategy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The stages for runs of the ResourcePlacements in its namespace.
        properties:
          spec:
            description: The stages for runs of the ResourcePlacements in its namespace.
            properties:
              stages:
                description: In the order in which they run.
                items:
                  properties:
                    afterStageTasks:
                      description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 2
                      type: array
                      x-kubernetes-validations:
                      - message: the two tasks are of one type; remove one
                        rule: size(self) != 2 || self[0].type != self[1].type
                    beforeStageTasks:
                      description: An approval that the stage needs before it opens.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: only an Approval can come before a stage
                          rule: self.type == 'Approval'
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 1
                      type: array
                    labelSelector:
                      description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                          x-kubernetes-validations:
                          - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                            rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    maxConcurrency:
                      default: 1
                      description: How many clusters, or what percentage of the stage, may change at once.
                      maxLength: 4
                      maximum: 2147483647.0
                      minimum: 1.0
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: Small letters and digits. It is unique within the strategy.
                      maxLength: 63
                      pattern: ^[a-z0-9]+$
                      type: string
                    sortingLabelKey:
                      description: Clusters start in the order of this label's integer value, and then of their names.
                      maxLength: 317
                      nullable: true
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 31
                type: array
                x-kubernetes-validations:
                - message: two stages have the same name; rename one
                  rule: self.all(one, self.exists_one(other, other.name == one.name))
            required:
            - stages
            type: object
        required:
        - spec
        title: StagedUpdateStrategy
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: The stages for runs of the ResourcePlacements in its namespace.
        properties:
          spec:
            description: The stages for runs of the ResourcePlacements in its namespace.
            properties:
              stages:
                description: In the order in which they run.
                items:
                  properties:
                    afterStageTasks:
                      description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 2
                      type: array
                      x-kubernetes-validations:
                      - message: the two tasks are of one type; remove one
                        rule: size(self) != 2 || self[0].type != self[1].type
                    beforeStageTasks:
                      description: An approval that the stage needs before it opens.
                      items:
                        properties:
                          type:
                            description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                            maxLength: 64
                            nullable: true
                            pattern: ^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: only an Approval can come before a stage
                          rule: self.type == 'Approval'
                        - message: waitTime goes with the type TimedWait, which needs it
                          rule: (self.type == 'TimedWait') == has(self.waitTime)
                      maxItems: 1
                      type: array
                    labelSelector:
                      description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                          items:
                            description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                          maxItems: 100
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 100
                          type: object
                          x-kubernetes-validations:
                          - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                            rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    maxConcurrency:
                      default: 1
                      description: How many clusters, or what percentage of the stage, may change at once.
                      maxLength: 4
                      maximum: 2147483647.0
                      minimum: 1.0
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: Small letters and digits. It is unique within the strategy.
                      maxLength: 63
                      pattern: ^[a-z0-9]+$
                      type: string
                    sortingLabelKey:
                      description: Clusters start in the order of this label's integer value, and then of their names.
                      maxLength: 317
                      nullable: true
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 31
                type: array
                x-kubernetes-validations:
                - message: two stages have the same name; rename one
                  rule: self.all(one, self.exists_one(other, other.name == one.name))
            required:
            - stages
            type: object
        required:
        - spec
        title: StagedUpdateStrategy
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterstagedupdateruns.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterStagedUpdateRun
    plural: clusterstagedupdateruns
    shortNames:
    - csur
    singular: clusterstagedupdaterun
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .status.resourceSnapshotIndexUsed
      name: Resource-Snapshot-Index
      type: string
    - jsonPath: .status.conditions[?(@.type=="Initialized")].status
      name: Initialized
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Progressing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].status
      name: Succeeded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Releases one revision of a ClusterResourcePlacement in stages.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Releases one revision of a ClusterResourcePlacement in stages.
            properties:
              placementName:
                description: The placement to release.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: placementName is immutable; create another run
                  rule: self == oldSelf
              resourceSnapshotIndex:
                description: The index of the resource snapshot to release. With none, what the hub holds now.
                type: string
              stagedRolloutStrategyName:
                description: The strategy whose stages the run goes through.
                type: string
                x-kubernetes-validations:
                - message: stagedRolloutStrategyName is immutable; create another run
                  rule: self == oldSelf
              state:
                default: Initialize
                description: "`Initialize` plans the run, `Run` carries it out, and `Stop` starts no further cluster."
                enum:
                - Initialize
                - Run
                - Stop
                type: string
                x-kubernetes-validations:
                - message: state goes from Initialize to Run, and then between Run and Stop
                  rule: self == 'Run' || (self == 'Initialize') == (oldSelf == 'Initialize')
            required:
            - placementName
            - stagedRolloutStrategyName
            type: object
            x-kubernetes-validations:
            - message: resourceSnapshotIndex is immutable; create another run
              rule: "(has(self.resourceSnapshotIndex) ? self.resourceSnapshotIndex : '') == (has(oldSelf.resourceSnapshotIndex) ? oldSelf.resourceSnapshotIndex : '')"
          status:
            description: What was last observed.
            nullable: true
            properties:
              appliedStrategy:
                description: The apply strategy that it releases with the objects.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              conditions:
                description: "`Initialized`, `Progressing` and `Succeeded`."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deletionStageStatus:
                description: The last stage, which withdraws the placement from clusters that are no longer picked.
                nullable: true
                properties:
                  afterStageTaskStatus:
                    description: How the approval and the timed wait after it stand.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  beforeStageTaskStatus:
                    description: How the approval before it stands.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  clusters:
                    default: []
                    description: Its clusters, in the order in which they start.
                    items:
                      properties:
                        clusterName:
                          default: ""
                          description: The MemberCluster's name.
                          type: string
                        clusterResourceOverrideSnapshots:
                          description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                          items:
                            type: string
                          type: array
                        conditions:
                          description: "`Started` and `Succeeded`."
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        resourceOverrideSnapshots:
                          description: The snapshots of the ResourceOverrides that the cluster gets.
                          items:
                            properties:
                              name:
                                description: Its name there.
                                type: string
                              namespace:
                                description: The namespace that it is in.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          type: array
                      type: object
                    type: array
                  conditions:
                    description: "`Progressing` and `Succeeded`."
                    items:
                      description: Condition contains details for one aspect of the current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: message is a human readable message indicating details about the transition. This may be an empty string.
                          type: string
                        observedGeneration:
                          description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                          format: int64
                          type: integer
                        reason:
                          description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                          type: string
                        status:
                          description: status of the condition, one of True, False, Unknown.
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  endTime:
                    description: When its clusters and its tasks were done.
                    format: date-time
                    nullable: true
                    type: string
                  stageName:
                    default: ""
                    description: The stage's name.
                    type: string
                  startTime:
                    description: When it opened.
                    format: date-time
                    nullable: true
                    type: string
                type: object
              policyObservedClusterCount:
                description: How many clusters the placement had picked when the run was planned.
                format: int64
                nullable: true
                type: integer
              policySnapshotIndexUsed:
                description: The index of the placement's scheduling policy snapshot when the run was planned.
                nullable: true
                type: string
              resourceSnapshotIndexUsed:
                description: The index of the resource snapshot that the run releases.
                nullable: true
                type: string
              stagedUpdateStrategySnapshot:
                description: The strategy as it was when the run was planned. Later edits do not reach the run.
                nullable: true
                properties:
                  stages:
                    description: In the order in which they run.
                    items:
                      properties:
                        afterStageTasks:
                          description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 2
                          type: array
                        beforeStageTasks:
                          description: An approval that the stage needs before it opens.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 1
                          type: array
                        labelSelector:
                          description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                              items:
                                description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector applies to.
                                    type: string
                                  operator:
                                    description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                        maxConcurrency:
                          default: 1
                          description: How many clusters, or what percentage of the stage, may change at once.
                          nullable: true
                          x-kubernetes-int-or-string: true
                        name:
                          description: Small letters and digits. It is unique within the strategy.
                          type: string
                        sortingLabelKey:
                          description: Clusters start in the order of this label's integer value, and then of their names.
                          nullable: true
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 31
                    type: array
                required:
                - stages
                type: object
              stagesStatus:
                description: How each stage stands, in their order.
                items:
                  properties:
                    afterStageTaskStatus:
                      description: How the approval and the timed wait after it stand.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    beforeStageTaskStatus:
                      description: How the approval before it stands.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    clusters:
                      default: []
                      description: Its clusters, in the order in which they start.
                      items:
                        properties:
                          clusterName:
                            default: ""
                            description: The MemberCluster's name.
                            type: string
                          clusterResourceOverrideSnapshots:
                            description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                            items:
                              type: string
                            type: array
                          conditions:
                            description: "`Started` and `Succeeded`."
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          resourceOverrideSnapshots:
                            description: The snapshots of the ResourceOverrides that the cluster gets.
                            items:
                              properties:
                                name:
                                  description: Its name there.
                                  type: string
                                namespace:
                                  description: The namespace that it is in.
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                            type: array
                        type: object
                      type: array
                    conditions:
                      description: "`Progressing` and `Succeeded`."
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    endTime:
                      description: When its clusters and its tasks were done.
                      format: date-time
                      nullable: true
                      type: string
                    stageName:
                      default: ""
                      description: The stage's name.
                      type: string
                    startTime:
                      description: When it opened.
                      format: date-time
                      nullable: true
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterStagedUpdateRun
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .status.resourceSnapshotIndexUsed
      name: Resource-Snapshot-Index
      type: string
    - jsonPath: .status.conditions[?(@.type=="Initialized")].status
      name: Initialized
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Progressing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].status
      name: Succeeded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Releases one revision of a ClusterResourcePlacement in stages.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Releases one revision of a ClusterResourcePlacement in stages.
            properties:
              placementName:
                description: The placement to release.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: placementName is immutable; create another run
                  rule: self == oldSelf
              resourceSnapshotIndex:
                description: The index of the resource snapshot to release. With none, what the hub holds now.
                type: string
              stagedRolloutStrategyName:
                description: The strategy whose stages the run goes through.
                type: string
                x-kubernetes-validations:
                - message: stagedRolloutStrategyName is immutable; create another run
                  rule: self == oldSelf
              state:
                default: Initialize
                description: "`Initialize` plans the run, `Run` carries it out, and `Stop` starts no further cluster."
                enum:
                - Initialize
                - Run
                - Stop
                type: string
                x-kubernetes-validations:
                - message: state goes from Initialize to Run, and then between Run and Stop
                  rule: self == 'Run' || (self == 'Initialize') == (oldSelf == 'Initialize')
            required:
            - placementName
            - stagedRolloutStrategyName
            type: object
            x-kubernetes-validations:
            - message: resourceSnapshotIndex is immutable; create another run
              rule: "(has(self.resourceSnapshotIndex) ? self.resourceSnapshotIndex : '') == (has(oldSelf.resourceSnapshotIndex) ? oldSelf.resourceSnapshotIndex : '')"
          status:
            description: What was last observed.
            nullable: true
            properties:
              appliedStrategy:
                description: The apply strategy that it releases with the objects.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              conditions:
                description: "`Initialized`, `Progressing` and `Succeeded`."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deletionStageStatus:
                description: The last stage, which withdraws the placement from clusters that are no longer picked.
                nullable: true
                properties:
                  afterStageTaskStatus:
                    description: How the approval and the timed wait after it stand.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  beforeStageTaskStatus:
                    description: How the approval before it stands.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  clusters:
                    default: []
                    description: Its clusters, in the order in which they start.
                    items:
                      properties:
                        clusterName:
                          default: ""
                          description: The MemberCluster's name.
                          type: string
                        clusterResourceOverrideSnapshots:
                          description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                          items:
                            type: string
                          type: array
                        conditions:
                          description: "`Started` and `Succeeded`."
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        resourceOverrideSnapshots:
                          description: The snapshots of the ResourceOverrides that the cluster gets.
                          items:
                            properties:
                              name:
                                description: Its name there.
                                type: string
                              namespace:
                                description: The namespace that it is in.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          type: array
                      type: object
                    type: array
                  conditions:
                    description: "`Progressing` and `Succeeded`."
                    items:
                      description: Condition contains details for one aspect of the current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: message is a human readable message indicating details about the transition. This may be an empty string.
                          type: string
                        observedGeneration:
                          description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                          format: int64
                          type: integer
                        reason:
                          description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                          type: string
                        status:
                          description: status of the condition, one of True, False, Unknown.
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  endTime:
                    description: When its clusters and its tasks were done.
                    format: date-time
                    nullable: true
                    type: string
                  stageName:
                    default: ""
                    description: The stage's name.
                    type: string
                  startTime:
                    description: When it opened.
                    format: date-time
                    nullable: true
                    type: string
                type: object
              policyObservedClusterCount:
                description: How many clusters the placement had picked when the run was planned.
                format: int64
                nullable: true
                type: integer
              policySnapshotIndexUsed:
                description: The index of the placement's scheduling policy snapshot when the run was planned.
                nullable: true
                type: string
              resourceSnapshotIndexUsed:
                description: The index of the resource snapshot that the run releases.
                nullable: true
                type: string
              stagedUpdateStrategySnapshot:
                description: The strategy as it was when the run was planned. Later edits do not reach the run.
                nullable: true
                properties:
                  stages:
                    description: In the order in which they run.
                    items:
                      properties:
                        afterStageTasks:
                          description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 2
                          type: array
                        beforeStageTasks:
                          description: An approval that the stage needs before it opens.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 1
                          type: array
                        labelSelector:
                          description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                              items:
                                description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector applies to.
                                    type: string
                                  operator:
                                    description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                        maxConcurrency:
                          default: 1
                          description: How many clusters, or what percentage of the stage, may change at once.
                          nullable: true
                          x-kubernetes-int-or-string: true
                        name:
                          description: Small letters and digits. It is unique within the strategy.
                          type: string
                        sortingLabelKey:
                          description: Clusters start in the order of this label's integer value, and then of their names.
                          nullable: true
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 31
                    type: array
                required:
                - stages
                type: object
              stagesStatus:
                description: How each stage stands, in their order.
                items:
                  properties:
                    afterStageTaskStatus:
                      description: How the approval and the timed wait after it stand.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    beforeStageTaskStatus:
                      description: How the approval before it stands.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    clusters:
                      default: []
                      description: Its clusters, in the order in which they start.
                      items:
                        properties:
                          clusterName:
                            default: ""
                            description: The MemberCluster's name.
                            type: string
                          clusterResourceOverrideSnapshots:
                            description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                            items:
                              type: string
                            type: array
                          conditions:
                            description: "`Started` and `Succeeded`."
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          resourceOverrideSnapshots:
                            description: The snapshots of the ResourceOverrides that the cluster gets.
                            items:
                              properties:
                                name:
                                  description: Its name there.
                                  type: string
                                namespace:
                                  description: The namespace that it is in.
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                            type: array
                        type: object
                      type: array
                    conditions:
                      description: "`Progressing` and `Succeeded`."
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    endTime:
                      description: When its clusters and its tasks were done.
                      format: date-time
                      nullable: true
                      type: string
                    stageName:
                      default: ""
                      description: The stage's name.
                      type: string
                    startTime:
                      description: When it opened.
                      format: date-time
                      nullable: true
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterStagedUpdateRun
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .status.resourceSnapshotIndexUsed
      name: Resource-Snapshot-Index
      type: string
    - jsonPath: .status.conditions[?(@.type=="Initialized")].status
      name: Initialized
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Progressing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].status
      name: Succeeded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Releases one revision of a ClusterResourcePlacement in stages.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Releases one revision of a ClusterResourcePlacement in stages.
            properties:
              placementName:
                description: The placement to release.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: placementName is immutable; create another run
                  rule: self == oldSelf
              resourceSnapshotIndex:
                description: The index of the resource snapshot to release. With none, what the hub holds now.
                type: string
              stagedRolloutStrategyName:
                description: The strategy whose stages the run goes through.
                type: string
                x-kubernetes-validations:
                - message: stagedRolloutStrategyName is immutable; create another run
                  rule: self == oldSelf
              state:
                default: Initialize
                description: "`Initialize` plans the run, `Run` carries it out, and `Stop` starts no further cluster."
                enum:
                - Initialize
                - Run
                - Stop
                type: string
                x-kubernetes-validations:
                - message: state goes from Initialize to Run, and then between Run and Stop
                  rule: self == 'Run' || (self == 'Initialize') == (oldSelf == 'Initialize')
            required:
            - placementName
            - stagedRolloutStrategyName
            type: object
            x-kubernetes-validations:
            - message: resourceSnapshotIndex is immutable; create another run
              rule: "(has(self.resourceSnapshotIndex) ? self.resourceSnapshotIndex : '') == (has(oldSelf.resourceSnapshotIndex) ? oldSelf.resourceSnapshotIndex : '')"
          status:
            description: What was last observed.
            nullable: true
            properties:
              appliedStrategy:
                description: The apply strategy that it releases with the objects.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              conditions:
                description: "`Initialized`, `Progressing` and `Succeeded`."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deletionStageStatus:
                description: The last stage, which withdraws the placement from clusters that are no longer picked.
                nullable: true
                properties:
                  afterStageTaskStatus:
                    description: How the approval and the timed wait after it stand.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  beforeStageTaskStatus:
                    description: How the approval before it stands.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  clusters:
                    default: []
                    description: Its clusters, in the order in which they start.
                    items:
                      properties:
                        clusterName:
                          default: ""
                          description: The MemberCluster's name.
                          type: string
                        clusterResourceOverrideSnapshots:
                          description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                          items:
                            type: string
                          type: array
                        conditions:
                          description: "`Started` and `Succeeded`."
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        resourceOverrideSnapshots:
                          description: The snapshots of the ResourceOverrides that the cluster gets.
                          items:
                            properties:
                              name:
                                description: Its name there.
                                type: string
                              namespace:
                                description: The namespace that it is in.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          type: array
                      type: object
                    type: array
                  conditions:
                    description: "`Progressing` and `Succeeded`."
                    items:
                      description: Condition contains details for one aspect of the current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: message is a human readable message indicating details about the transition. This may be an empty string.
                          type: string
                        observedGeneration:
                          description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                          format: int64
                          type: integer
                        reason:
                          description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                          type: string
                        status:
                          description: status of the condition, one of True, False, Unknown.
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  endTime:
                    description: When its clusters and its tasks were done.
                    format: date-time
                    nullable: true
                    type: string
                  stageName:
                    default: ""
                    description: The stage's name.
                    type: string
                  startTime:
                    description: When it opened.
                    format: date-time
                    nullable: true
                    type: string
                type: object
              policyObservedClusterCount:
                description: How many clusters the placement had picked when the run was planned.
                format: int64
                nullable: true
                type: integer
              policySnapshotIndexUsed:
                description: The index of the placement's scheduling policy snapshot when the run was planned.
                nullable: true
                type: string
              resourceSnapshotIndexUsed:
                description: The index of the resource snapshot that the run releases.
                nullable: true
                type: string
              stagedUpdateStrategySnapshot:
                description: The strategy as it was when the run was planned. Later edits do not reach the run.
                nullable: true
                properties:
                  stages:
                    description: In the order in which they run.
                    items:
                      properties:
                        afterStageTasks:
                          description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 2
                          type: array
                        beforeStageTasks:
                          description: An approval that the stage needs before it opens.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 1
                          type: array
                        labelSelector:
                          description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                              items:
                                description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector applies to.
                                    type: string
                                  operator:
                                    description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                        maxConcurrency:
                          default: 1
                          description: How many clusters, or what percentage of the stage, may change at once.
                          nullable: true
                          x-kubernetes-int-or-string: true
                        name:
                          description: Small letters and digits. It is unique within the strategy.
                          type: string
                        sortingLabelKey:
                          description: Clusters start in the order of this label's integer value, and then of their names.
                          nullable: true
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 31
                    type: array
                required:
                - stages
                type: object
              stagesStatus:
                description: How each stage stands, in their order.
                items:
                  properties:
                    afterStageTaskStatus:
                      description: How the approval and the timed wait after it stand.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    beforeStageTaskStatus:
                      description: How the approval before it stands.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    clusters:
                      default: []
                      description: Its clusters, in the order in which they start.
                      items:
                        properties:
                          clusterName:
                            default: ""
                            description: The MemberCluster's name.
                            type: string
                          clusterResourceOverrideSnapshots:
                            description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                            items:
                              type: string
                            type: array
                          conditions:
                            description: "`Started` and `Succeeded`."
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          resourceOverrideSnapshots:
                            description: The snapshots of the ResourceOverrides that the cluster gets.
                            items:
                              properties:
                                name:
                                  description: Its name there.
                                  type: string
                                namespace:
                                  description: The namespace that it is in.
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                            type: array
                        type: object
                      type: array
                    conditions:
                      description: "`Progressing` and `Succeeded`."
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    endTime:
                      description: When its clusters and its tasks were done.
                      format: date-time
                      nullable: true
                      type: string
                    stageName:
                      default: ""
                      description: The stage's name.
                      type: string
                    startTime:
                      description: When it opened.
                      format: date-time
                      nullable: true
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterStagedUpdateRun
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stagedupdateruns.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: StagedUpdateRun
    plural: stagedupdateruns
    shortNames:
    - sur
    singular: stagedupdaterun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .status.resourceSnapshotIndexUsed
      name: Resource-Snapshot-Index
      type: string
    - jsonPath: .status.conditions[?(@.type=="Initialized")].status
      name: Initialized
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Progressing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].status
      name: Succeeded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Releases one revision of a ResourcePlacement in stages.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Releases one revision of a ResourcePlacement in stages.
            properties:
              placementName:
                description: The placement to release.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: placementName is immutable; create another run
                  rule: self == oldSelf
              resourceSnapshotIndex:
                description: The index of the resource snapshot to release. With none, what the hub holds now.
                type: string
              stagedRolloutStrategyName:
                description: The strategy whose stages the run goes through.
                type: string
                x-kubernetes-validations:
                - message: stagedRolloutStrategyName is immutable; create another run
                  rule: self == oldSelf
              state:
                default: Initialize
                description: "`Initialize` plans the run, `Run` carries it out, and `Stop` starts no further cluster."
                enum:
                - Initialize
                - Run
                - Stop
                type: string
                x-kubernetes-validations:
                - message: state goes from Initialize to Run, and then between Run and Stop
                  rule: self == 'Run' || (self == 'Initialize') == (oldSelf == 'Initialize')
            required:
            - placementName
            - stagedRolloutStrategyName
            type: object
            x-kubernetes-validations:
            - message: resourceSnapshotIndex is immutable; create another run
              rule: "(has(self.resourceSnapshotIndex) ? self.resourceSnapshotIndex : '') == (has(oldSelf.resourceSnapshotIndex) ? oldSelf.resourceSnapshotIndex : '')"
          status:
            description: What was last observed.
            nullable: true
            properties:
              appliedStrategy:
                description: The apply strategy that it releases with the objects.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              conditions:
                description: "`Initialized`, `Progressing` and `Succeeded`."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deletionStageStatus:
                description: The last stage, which withdraws the placement from clusters that are no longer picked.
                nullable: true
                properties:
                  afterStageTaskStatus:
                    description: How the approval and the timed wait after it stand.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  beforeStageTaskStatus:
                    description: How the approval before it stands.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  clusters:
                    default: []
                    description: Its clusters, in the order in which they start.
                    items:
                      properties:
                        clusterName:
                          default: ""
                          description: The MemberCluster's name.
                          type: string
                        clusterResourceOverrideSnapshots:
                          description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                          items:
                            type: string
                          type: array
                        conditions:
                          description: "`Started` and `Succeeded`."
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        resourceOverrideSnapshots:
                          description: The snapshots of the ResourceOverrides that the cluster gets.
                          items:
                            properties:
                              name:
                                description: Its name there.
                                type: string
                              namespace:
                                description: The namespace that it is in.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          type: array
                      type: object
                    type: array
                  conditions:
                    description: "`Progressing` and `Succeeded`."
                    items:
                      description: Condition contains details for one aspect of the current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: message is a human readable message indicating details about the transition. This may be an empty string.
                          type: string
                        observedGeneration:
                          description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                          format: int64
                          type: integer
                        reason:
                          description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                          type: string
                        status:
                          description: status of the condition, one of True, False, Unknown.
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  endTime:
                    description: When its clusters and its tasks were done.
                    format: date-time
                    nullable: true
                    type: string
                  stageName:
                    default: ""
                    description: The stage's name.
                    type: string
                  startTime:
                    description: When it opened.
                    format: date-time
                    nullable: true
                    type: string
                type: object
              policyObservedClusterCount:
                description: How many clusters the placement had picked when the run was planned.
                format: int64
                nullable: true
                type: integer
              policySnapshotIndexUsed:
                description: The index of the placement's scheduling policy snapshot when the run was planned.
                nullable: true
                type: string
              resourceSnapshotIndexUsed:
                description: The index of the resource snapshot that the run releases.
                nullable: true
                type: string
              stagedUpdateStrategySnapshot:
                description: The strategy as it was when the run was planned. Later edits do not reach the run.
                nullable: true
                properties:
                  stages:
                    description: In the order in which they run.
                    items:
                      properties:
                        afterStageTasks:
                          description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 2
                          type: array
                        beforeStageTasks:
                          description: An approval that the stage needs before it opens.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 1
                          type: array
                        labelSelector:
                          description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                              items:
                                description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector applies to.
                                    type: string
                                  operator:
                                    description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                        maxConcurrency:
                          default: 1
                          description: How many clusters, or what percentage of the stage, may change at once.
                          nullable: true
                          x-kubernetes-int-or-string: true
                        name:
                          description: Small letters and digits. It is unique within the strategy.
                          type: string
                        sortingLabelKey:
                          description: Clusters start in the order of this label's integer value, and then of their names.
                          nullable: true
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 31
                    type: array
                required:
                - stages
                type: object
              stagesStatus:
                description: How each stage stands, in their order.
                items:
                  properties:
                    afterStageTaskStatus:
                      description: How the approval and the timed wait after it stand.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    beforeStageTaskStatus:
                      description: How the approval before it stands.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    clusters:
                      default: []
                      description: Its clusters, in the order in which they start.
                      items:
                        properties:
                          clusterName:
                            default: ""
                            description: The MemberCluster's name.
                            type: string
                          clusterResourceOverrideSnapshots:
                            description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                            items:
                              type: string
                            type: array
                          conditions:
                            description: "`Started` and `Succeeded`."
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          resourceOverrideSnapshots:
                            description: The snapshots of the ResourceOverrides that the cluster gets.
                            items:
                              properties:
                                name:
                                  description: Its name there.
                                  type: string
                                namespace:
                                  description: The namespace that it is in.
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                            type: array
                        type: object
                      type: array
                    conditions:
                      description: "`Progressing` and `Succeeded`."
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    endTime:
                      description: When its clusters and its tasks were done.
                      format: date-time
                      nullable: true
                      type: string
                    stageName:
                      default: ""
                      description: The stage's name.
                      type: string
                    startTime:
                      description: When it opened.
                      format: date-time
                      nullable: true
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: StagedUpdateRun
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .status.resourceSnapshotIndexUsed
      name: Resource-Snapshot-Index
      type: string
    - jsonPath: .status.conditions[?(@.type=="Initialized")].status
      name: Initialized
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Progressing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].status
      name: Succeeded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Releases one revision of a ResourcePlacement in stages.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Releases one revision of a ResourcePlacement in stages.
            properties:
              placementName:
                description: The placement to release.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: placementName is immutable; create another run
                  rule: self == oldSelf
              resourceSnapshotIndex:
                description: The index of the resource snapshot to release. With none, what the hub holds now.
                type: string
              stagedRolloutStrategyName:
                description: The strategy whose stages the run goes through.
                type: string
                x-kubernetes-validations:
                - message: stagedRolloutStrategyName is immutable; create another run
                  rule: self == oldSelf
              state:
                default: Initialize
                description: "`Initialize` plans the run, `Run` carries it out, and `Stop` starts no further cluster."
                enum:
                - Initialize
                - Run
                - Stop
                type: string
                x-kubernetes-validations:
                - message: state goes from Initialize to Run, and then between Run and Stop
                  rule: self == 'Run' || (self == 'Initialize') == (oldSelf == 'Initialize')
            required:
            - placementName
            - stagedRolloutStrategyName
            type: object
            x-kubernetes-validations:
            - message: resourceSnapshotIndex is immutable; create another run
              rule: "(has(self.resourceSnapshotIndex) ? self.resourceSnapshotIndex : '') == (has(oldSelf.resourceSnapshotIndex) ? oldSelf.resourceSnapshotIndex : '')"
          status:
            description: What was last observed.
            nullable: true
            properties:
              appliedStrategy:
                description: The apply strategy that it releases with the objects.
                nullable: true
                properties:
                  allowCoOwnership:
                    default: false
                    description: Whether an object may have another owner. Two placements never share one.
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    description: "`PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field."
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    description: For `ServerSideApply`.
                    nullable: true
                    properties:
                      force:
                        default: false
                        description: Whether to take fields from other managers, and so have no conflicts.
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    description: |-
                      `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
                      `ReportDiff` only reports differences.
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    description: "`Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it."
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    description: "Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`."
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              conditions:
                description: "`Initialized`, `Progressing` and `Succeeded`."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deletionStageStatus:
                description: The last stage, which withdraws the placement from clusters that are no longer picked.
                nullable: true
                properties:
                  afterStageTaskStatus:
                    description: How the approval and the timed wait after it stand.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  beforeStageTaskStatus:
                    description: How the approval before it stands.
                    items:
                      properties:
                        approvalRequestName:
                          description: "For `Approval`: the request to approve."
                          nullable: true
                          type: string
                        conditions:
                          description: Whether the request was created and approved, or the wait has ended.
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        type:
                          description: "`Approval` or `TimedWait`."
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    type: array
                  clusters:
                    default: []
                    description: Its clusters, in the order in which they start.
                    items:
                      properties:
                        clusterName:
                          default: ""
                          description: The MemberCluster's name.
                          type: string
                        clusterResourceOverrideSnapshots:
                          description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                          items:
                            type: string
                          type: array
                        conditions:
                          description: "`Started` and `Succeeded`."
                          items:
                            description: Condition contains details for one aspect of the current state of this API Resource.
                            properties:
                              lastTransitionTime:
                                description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                format: date-time
                                type: string
                              message:
                                description: message is a human readable message indicating details about the transition. This may be an empty string.
                                type: string
                              observedGeneration:
                                description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                format: int64
                                type: integer
                              reason:
                                description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                type: string
                              status:
                                description: status of the condition, one of True, False, Unknown.
                                type: string
                              type:
                                description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                type: string
                            required:
                            - lastTransitionTime
                            - message
                            - reason
                            - status
                            - type
                            type: object
                          type: array
                        resourceOverrideSnapshots:
                          description: The snapshots of the ResourceOverrides that the cluster gets.
                          items:
                            properties:
                              name:
                                description: Its name there.
                                type: string
                              namespace:
                                description: The namespace that it is in.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          type: array
                      type: object
                    type: array
                  conditions:
                    description: "`Progressing` and `Succeeded`."
                    items:
                      description: Condition contains details for one aspect of the current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: message is a human readable message indicating details about the transition. This may be an empty string.
                          type: string
                        observedGeneration:
                          description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                          format: int64
                          type: integer
                        reason:
                          description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                          type: string
                        status:
                          description: status of the condition, one of True, False, Unknown.
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  endTime:
                    description: When its clusters and its tasks were done.
                    format: date-time
                    nullable: true
                    type: string
                  stageName:
                    default: ""
                    description: The stage's name.
                    type: string
                  startTime:
                    description: When it opened.
                    format: date-time
                    nullable: true
                    type: string
                type: object
              policyObservedClusterCount:
                description: How many clusters the placement had picked when the run was planned.
                format: int64
                nullable: true
                type: integer
              policySnapshotIndexUsed:
                description: The index of the placement's scheduling policy snapshot when the run was planned.
                nullable: true
                type: string
              resourceSnapshotIndexUsed:
                description: The index of the resource snapshot that the run releases.
                nullable: true
                type: string
              stagedUpdateStrategySnapshot:
                description: The strategy as it was when the run was planned. Later edits do not reach the run.
                nullable: true
                properties:
                  stages:
                    description: In the order in which they run.
                    items:
                      properties:
                        afterStageTasks:
                          description: An approval, a timed wait or both. They begin when the stage's clusters are ready.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 2
                          type: array
                        beforeStageTasks:
                          description: An approval that the stage needs before it opens.
                          items:
                            properties:
                              type:
                                description: "`Approval` waits for a person, and `TimedWait` for `waitTime`."
                                enum:
                                - TimedWait
                                - Approval
                                type: string
                              waitTime:
                                description: "For `TimedWait`: how long the stage must stay healthy, such as `1h30m`."
                                nullable: true
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 1
                          type: array
                        labelSelector:
                          description: The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                              items:
                                description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector applies to.
                                    type: string
                                  operator:
                                    description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                        maxConcurrency:
                          default: 1
                          description: How many clusters, or what percentage of the stage, may change at once.
                          nullable: true
                          x-kubernetes-int-or-string: true
                        name:
                          description: Small letters and digits. It is unique within the strategy.
                          type: string
                        sortingLabelKey:
                          description: Clusters start in the order of this label's integer value, and then of their names.
                          nullable: true
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 31
                    type: array
                required:
                - stages
                type: object
              stagesStatus:
                description: How each stage stands, in their order.
                items:
                  properties:
                    afterStageTaskStatus:
                      description: How the approval and the timed wait after it stand.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    beforeStageTaskStatus:
                      description: How the approval before it stands.
                      items:
                        properties:
                          approvalRequestName:
                            description: "For `Approval`: the request to approve."
                            nullable: true
                            type: string
                          conditions:
                            description: Whether the request was created and approved, or the wait has ended.
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          type:
                            description: "`Approval` or `TimedWait`."
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    clusters:
                      default: []
                      description: Its clusters, in the order in which they start.
                      items:
                        properties:
                          clusterName:
                            default: ""
                            description: The MemberCluster's name.
                            type: string
                          clusterResourceOverrideSnapshots:
                            description: The snapshots of the ClusterResourceOverrides that the cluster gets.
                            items:
                              type: string
                            type: array
                          conditions:
                            description: "`Started` and `Succeeded`."
                            items:
                              description: Condition contains details for one aspect of the current state of this API Resource.
                              properties:
                                lastTransitionTime:
                                  description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                                  format: date-time
                                  type: string
                                message:
                                  description: message is a human readable message indicating details about the transition. This may be an empty string.
                                  type: string
                                observedGeneration:
                                  description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                                  format: int64
                                  type: integer
                                reason:
                                  description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                                  type: string
                                status:
                                  description: status of the condition, one of True, False, Unknown.
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in foo.example.com/CamelCase.
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                          resourceOverrideSnapshots:
                            description: The snapshots of the ResourceOverrides that the cluster gets.
                            items:
                              properties:
                                name:
                                  description: Its name there.
                                  type: string
                                namespace:
                                  description: The namespace that it is in.
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                            type: array
                        type: object
                      type: array
                    conditions:
                      description: "`Progressing` and `Succeeded`."
                      items:
                        description: Condition contains details for one aspect of the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating details about the transition. This may be an empty string.
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                            format: int64
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                            type: string
                          status:
                            description: status of the condition, one of True, False, Unknown.
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    endTime:
                      description: When its clusters and its tasks were done.
                      format: date-time
                      nullable: true
                      type: string
                    stageName:
                      default: ""
                      description: The stage's name.
                      type: string
                    startTime:
                      description: When it opened.
                      format: date-time
                      nullable: true
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: StagedUpdateRun
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterapprovalrequests.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterApprovalRequest
    plural: clusterapprovalrequests
    shortNames:
    - careq
    singular: clusterapprovalrequest
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.parentStageRollout
      name: Update-Run
      type: string
    - jsonPath: .spec.targetStage
      name: Stage
      type: string
    - jsonPath: .status.conditions[?(@.type=="Approved")].status
      name: Approved
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Asks for the approval of one stage of a ClusterStagedUpdateRun.
        properties:
          spec:
            description: Asks for the approval of one stage of a ClusterStagedUpdateRun.
            properties:
              parentStageRollout:
                description: The run's name.
                type: string
              targetStage:
                description: The name of the stage that the approval comes before or after.
                type: string
            required:
            - parentStageRollout
            - targetStage
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; to approve, run leeway rollout approve
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: To approve, set `Approved` to True, with the request's generation as `observedGeneration`.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterApprovalRequest
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.parentStageRollout
      name: Update-Run
      type: string
    - jsonPath: .spec.targetStage
      name: Stage
      type: string
    - jsonPath: .status.conditions[?(@.type=="Approved")].status
      name: Approved
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Asks for the approval of one stage of a ClusterStagedUpdateRun.
        properties:
          spec:
            description: Asks for the approval of one stage of a ClusterStagedUpdateRun.
            properties:
              parentStageRollout:
                description: The run's name.
                type: string
              targetStage:
                description: The name of the stage that the approval comes before or after.
                type: string
            required:
            - parentStageRollout
            - targetStage
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; to approve, run leeway rollout approve
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: To approve, set `Approved` to True, with the request's generation as `observedGeneration`.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterApprovalRequest
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.parentStageRollout
      name: Update-Run
      type: string
    - jsonPath: .spec.targetStage
      name: Stage
      type: string
    - jsonPath: .status.conditions[?(@.type=="Approved")].status
      name: Approved
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Asks for the approval of one stage of a ClusterStagedUpdateRun.
        properties:
          spec:
            description: Asks for the approval of one stage of a ClusterStagedUpdateRun.
            properties:
              parentStageRollout:
                description: The run's name.
                type: string
              targetStage:
                description: The name of the stage that the approval comes before or after.
                type: string
            required:
            - parentStageRollout
            - targetStage
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; to approve, run leeway rollout approve
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: To approve, set `Approved` to True, with the request's generation as `observedGeneration`.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterApprovalRequest
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: approvalrequests.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ApprovalRequest
    plural: approvalrequests
    shortNames:
    - areq
    singular: approvalrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.parentStageRollout
      name: Update-Run
      type: string
    - jsonPath: .spec.targetStage
      name: Stage
      type: string
    - jsonPath: .status.conditions[?(@.type=="Approved")].status
      name: Approved
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Asks for the approval of one stage of a StagedUpdateRun.
        properties:
          spec:
            description: Asks for the approval of one stage of a StagedUpdateRun.
            properties:
              parentStageRollout:
                description: The run's name.
                type: string
              targetStage:
                description: The name of the stage that the approval comes before or after.
                type: string
            required:
            - parentStageRollout
            - targetStage
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; to approve, run leeway rollout approve
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: To approve, set `Approved` to True, with the request's generation as `observedGeneration`.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ApprovalRequest
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.parentStageRollout
      name: Update-Run
      type: string
    - jsonPath: .spec.targetStage
      name: Stage
      type: string
    - jsonPath: .status.conditions[?(@.type=="Approved")].status
      name: Approved
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Asks for the approval of one stage of a StagedUpdateRun.
        properties:
          spec:
            description: Asks for the approval of one stage of a StagedUpdateRun.
            properties:
              parentStageRollout:
                description: The run's name.
                type: string
              targetStage:
                description: The name of the stage that the approval comes before or after.
                type: string
            required:
            - parentStageRollout
            - targetStage
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; to approve, run leeway rollout approve
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: To approve, set `Approved` to True, with the request's generation as `observedGeneration`.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ApprovalRequest
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceplacementevictions.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourcePlacementEviction
    plural: clusterresourceplacementevictions
    shortNames:
    - crpe
    singular: clusterresourceplacementeviction
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Valid")].status
      name: Valid
      type: string
    - jsonPath: .status.conditions[?(@.type=="Executed")].status
      name: Executed
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Asks, once, for a ClusterResourcePlacement to be taken off one cluster.
        properties:
          spec:
            description: Asks, once, for a ClusterResourcePlacement to be taken off one cluster.
            properties:
              clusterName:
                description: The MemberCluster's name. Unless it is tainted, the placement may pick it again.
                maxLength: 255
                type: string
              placementName:
                description: The ClusterResourcePlacement's name.
                maxLength: 255
                type: string
            required:
            - clusterName
            - placementName
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; create another eviction
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: "`Valid`, and then `Executed`. The verdict is final."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterResourcePlacementEviction
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.placementName
      name: Placement
      type: string
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Valid")].status
      name: Valid
      type: string
    - jsonPath: .status.conditions[?(@.type=="Executed")].status
      name: Executed
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Asks, once, for a ClusterResourcePlacement to be taken off one cluster.
        properties:
          spec:
            description: Asks, once, for a ClusterResourcePlacement to be taken off one cluster.
            properties:
              clusterName:
                description: The MemberCluster's name. Unless it is tainted, the placement may pick it again.
                maxLength: 255
                type: string
              placementName:
                description: The ClusterResourcePlacement's name.
                maxLength: 255
                type: string
            required:
            - clusterName
            - placementName
            type: object
            x-kubernetes-validations:
            - message: spec is immutable; create another eviction
              rule: self == oldSelf
          status:
            description: What was last observed.
            nullable: true
            properties:
              conditions:
                description: "`Valid`, and then `Executed`. The verdict is final."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        required:
        - spec
        title: ClusterResourcePlacementEviction
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceplacementdisruptionbudgets.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourcePlacementDisruptionBudget
    plural: clusterresourceplacementdisruptionbudgets
    shortNames:
    - crpdb
    singular: clusterresourceplacementdisruptionbudget
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Limits evictions and drains of the ClusterResourcePlacement of the same name. With neither field, it allows none.
        properties:
          spec:
            description: Limits evictions and drains of the ClusterResourcePlacement of the same name. With neither field, it allows none.
            properties:
              maxUnavailable:
                description: "For `PickN`: how many of its `numberOfClusters`, or what percentage, may be unavailable after an eviction."
                maxLength: 4
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                pattern: ^(100|[0-9]{1,2})%$
                x-kubernetes-int-or-string: true
              minAvailable:
                description: How many clusters must be available after an eviction. For `PickN` it may be a percentage of `numberOfClusters`.
                maxLength: 4
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                pattern: ^(100|[0-9]{1,2})%$
                x-kubernetes-int-or-string: true
            type: object
            x-kubernetes-validations:
            - message: give maxUnavailable or minAvailable, not both
              rule: "!has(self.maxUnavailable) || !has(self.minAvailable)"
        required:
        - spec
        title: ClusterResourcePlacementDisruptionBudget
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Limits evictions and drains of the ClusterResourcePlacement of the same name. With neither field, it allows none.
        properties:
          spec:
            description: Limits evictions and drains of the ClusterResourcePlacement of the same name. With neither field, it allows none.
            properties:
              maxUnavailable:
                description: "For `PickN`: how many of its `numberOfClusters`, or what percentage, may be unavailable after an eviction."
                maxLength: 4
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                pattern: ^(100|[0-9]{1,2})%$
                x-kubernetes-int-or-string: true
              minAvailable:
                description: How many clusters must be available after an eviction. For `PickN` it may be a percentage of `numberOfClusters`.
                maxLength: 4
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                pattern: ^(100|[0-9]{1,2})%$
                x-kubernetes-int-or-string: true
            type: object
            x-kubernetes-validations:
            - message: give maxUnavailable or minAvailable, not both
              rule: "!has(self.maxUnavailable) || !has(self.minAvailable)"
        required:
        - spec
        title: ClusterResourcePlacementDisruptionBudget
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourcesnapshots.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourceSnapshot
    plural: clusterresourcesnapshots
    shortNames:
    - crs
    singular: clusterresourcesnapshot
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: The objects that a placement selected, before overrides and without Secret values.
        properties:
          spec:
            description: The objects that a placement selected, before overrides and without Secret values.
            properties:
              selectedResources:
                description: The objects, or this snapshot's share of them.
                items:
                  description: One whole object.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1
    schema:
      openAPIV3Schema:
        description: The objects that a placement selected, before overrides and without Secret values.
        properties:
          spec:
            description: The objects that a placement selected, before overrides and without Secret values.
            properties:
              selectedResources:
                description: The objects, or this snapshot's share of them.
                items:
                  description: One whole object.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcesnapshots.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ResourceSnapshot
    plural: resourcesnapshots
    singular: resourcesnapshot
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: The objects that a placement selected, before overrides and without Secret values.
        properties:
          spec:
            description: The objects that a placement selected, before overrides and without Secret values.
            properties:
              selectedResources:
                description: The objects, or this snapshot's share of them.
                items:
                  description: One whole object.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterschedulingpolicysnapshots.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterSchedulingPolicySnapshot
    plural: clusterschedulingpolicysnapshots
    shortNames:
    - csps
    singular: clusterschedulingpolicysnapshot
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A placement's scheduling policy, and in its status the clusters that it picked.
        properties:
          spec:
            description: A placement's scheduling policy, and in its status the clusters that it picked.
            properties:
              policy:
                description: The placement's `spec.policy`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              policyHash:
                description: Differs between two versions.
                format: byte
                type: string
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1
    schema:
      openAPIV3Schema:
        description: A placement's scheduling policy, and in its status the clusters that it picked.
        properties:
          spec:
            description: A placement's scheduling policy, and in its status the clusters that it picked.
            properties:
              policy:
                description: The placement's `spec.policy`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              policyHash:
                description: Differs between two versions.
                format: byte
                type: string
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedulingpolicysnapshots.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: SchedulingPolicySnapshot
    plural: schedulingpolicysnapshots
    shortNames:
    - sps
    singular: schedulingpolicysnapshot
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A placement's scheduling policy, and in its status the clusters that it picked.
        properties:
          spec:
            description: A placement's scheduling policy, and in its status the clusters that it picked.
            properties:
              policy:
                description: The placement's `spec.policy`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              policyHash:
                description: Differs between two versions.
                format: byte
                type: string
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourceoverridesnapshots.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ClusterResourceOverrideSnapshot
    plural: clusterresourceoverridesnapshots
    singular: clusterresourceoverridesnapshot
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: One version of an override, without Secret values.
        properties:
          spec:
            description: One version of an override, without Secret values.
            properties:
              overrideHash:
                description: Differs between two versions.
                format: byte
                type: string
              overrideSpec:
                description: The override's `spec`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1
    schema:
      openAPIV3Schema:
        description: One version of an override, without Secret values.
        properties:
          spec:
            description: One version of an override, without Secret values.
            properties:
              overrideHash:
                description: Differs between two versions.
                format: byte
                type: string
              overrideSpec:
                description: The override's `spec`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One version of an override, without Secret values.
        properties:
          spec:
            description: One version of an override, without Secret values.
            properties:
              overrideHash:
                description: Differs between two versions.
                format: byte
                type: string
              overrideSpec:
                description: The override's `spec`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceoverridesnapshots.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    categories:
    - fleet
    - fleet-placement
    kind: ResourceOverrideSnapshot
    plural: resourceoverridesnapshots
    singular: resourceoverridesnapshot
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: One version of an override, without Secret values.
        properties:
          spec:
            description: One version of an override, without Secret values.
            properties:
              overrideHash:
                description: Differs between two versions.
                format: byte
                type: string
              overrideSpec:
                description: The override's `spec`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1
    schema:
      openAPIV3Schema:
        description: One version of an override, without Secret values.
        properties:
          spec:
            description: One version of an override, without Secret values.
            properties:
              overrideHash:
                description: Differs between two versions.
                format: byte
                type: string
              overrideSpec:
                description: The override's `spec`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One version of an override, without Secret values.
        properties:
          spec:
            description: One version of an override, without Secret values.
            properties:
              overrideHash:
                description: Differs between two versions.
                format: byte
                type: string
              overrideSpec:
                description: The override's `spec`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: "For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wasmpolicies.leeway.dev
spec:
  group: leeway.dev
  names:
    categories:
    - fleet
    kind: WasmPolicy
    plural: wasmpolicies
    singular: wasmpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.module
      name: Module
      type: string
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.signers[0]
      name: Signer
      type: string
    - jsonPath: .status.shadow.objects
      name: Would-Change
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A sandboxed policy that takes part in rendering, drift, takeover or removal.
        properties:
          spec:
            description: A sandboxed policy that takes part in rendering, drift, takeover or removal.
            properties:
              limits:
                description: The budget of one call, where it differs from the default.
                nullable: true
                properties:
                  fuel:
                    description: Roughly, Wasm instructions.
                    format: int64
                    maximum: 100000000000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  logKiB:
                    description: What it may print.
                    format: int64
                    maximum: 1024.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  memoryMiB:
                    description: All of the component's memories together.
                    format: int64
                    maximum: 1024.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  outputMiB:
                    description: The size of its answer.
                    format: int64
                    maximum: 128.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  timeoutSeconds:
                    description: Running time, including any that the policy sleeps.
                    format: int64
                    maximum: 60.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
              match:
                description: Where it applies. With none, everywhere.
                nullable: true
                properties:
                  clusters:
                    description: The labels that a cluster must have.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                        items:
                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              maxLength: 317
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        maxItems: 100
                        type: array
                        x-kubernetes-validations:
                        - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                          optionalOldSelf: true
                          rule: oldSelf.hasValue() || (self.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))
                        - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                          rule: (self.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0)))) || !(oldSelf.all(item0, ((item0.operator in ['In', 'NotIn']) == (has(item0.values) && size(item0.values) > 0))))
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                          type: string
                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                        maxProperties: 100
                        type: object
                        x-kubernetes-validations:
                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                          optionalOldSelf: true
                          rule: oldSelf.hasValue() || (self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))
                        - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                          rule: (self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))) || !(oldSelf.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')))
                    type: object
                  placements:
                    description: "`NAME` for a ClusterResourcePlacement, `NAMESPACE/NAME` for a ResourcePlacement."
                    items:
                      type: string
                    nullable: true
                    type: array
                  resources:
                    description: The kinds of object, of which one must fit.
                    items:
                      properties:
                        group:
                          description: Empty for the core group. With none, any group.
                          nullable: true
                          type: string
                        kind:
                          description: With none, any kind.
                          nullable: true
                          type: string
                      type: object
                    nullable: true
                    type: array
                type: object
              mode:
                default: Enforce
                description: A `Shadow` policy runs on live inputs and changes nothing.
                enum:
                - Enforce
                - Shadow
                type: string
              module:
                description: "`builtin:NAME`, `file:NAME.wasm`, `configmap:NAME/KEY` or `oci://REF@sha256:DIGEST`."
                maxLength: 4096
                type: string
                x-kubernetes-validations:
                - message: module must be builtin:NAME, file:NAME.wasm, configmap:NAME/KEY or oci://REF@sha256:DIGEST
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || (self.matches('^(builtin:.+|file:.+|configmap:[^/]+/.+|(oci://.+@)?sha256:[0-9a-f]{64})$'))
                - message: module must be builtin:NAME, file:NAME.wasm, configmap:NAME/KEY or oci://REF@sha256:DIGEST
                  rule: (self.matches('^(builtin:.+|file:.+|configmap:[^/]+/.+|(oci://.+@)?sha256:[0-9a-f]{64})$')) || !(oldSelf.matches('^(builtin:.+|file:.+|configmap:[^/]+/.+|(oci://.+@)?sha256:[0-9a-f]{64})$'))
              order:
                default: 0
                description: Policies run after `fleet`, by ascending order and then by name.
                format: int32
                type: integer
              pullSecret:
                description: "For an `oci://` module: a Secret of type `kubernetes.io/dockerconfigjson` in the hub's namespace."
                nullable: true
                type: string
              readSecrets:
                default: false
                description: Whether it sees Secret values, and not masks.
                type: boolean
              settings:
                description: The policy's own.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - module
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              active:
                description: "The version in force: the last that loaded, with its module pinned by digest. It outlasts a restart."
                nullable: true
                properties:
                  limits:
                    description: The budget of one call, where it differs from the default.
                    nullable: true
                    properties:
                      fuel:
                        description: Roughly, Wasm instructions.
                        format: int64
                        nullable: true
                        type: integer
                      logKiB:
                        description: What it may print.
                        format: int64
                        nullable: true
                        type: integer
                      memoryMiB:
                        description: All of the component's memories together.
                        format: int64
                        nullable: true
                        type: integer
                      outputMiB:
                        description: The size of its answer.
                        format: int64
                        nullable: true
                        type: integer
                      timeoutSeconds:
                        description: Running time, including any that the policy sleeps.
                        format: int64
                        nullable: true
                        type: integer
                    type: object
                  match:
                    description: Where it applies. With none, everywhere.
                    nullable: true
                    properties:
                      clusters:
                        description: The labels that a cluster must have.
                        nullable: true
                        properties:
                          matchExpressions:
                            description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                            items:
                              description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                              properties:
                                key:
                                  description: key is the label key that the selector applies to.
                                  type: string
                                operator:
                                  description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                                  type: string
                                values:
                                  description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                            type: object
                        type: object
                      placements:
                        description: "`NAME` for a ClusterResourcePlacement, `NAMESPACE/NAME` for a ResourcePlacement."
                        items:
                          type: string
                        nullable: true
                        type: array
                      resources:
                        description: The kinds of object, of which one must fit.
                        items:
                          properties:
                            group:
                              description: Empty for the core group. With none, any group.
                              nullable: true
                              type: string
                            kind:
                              description: With none, any kind.
                              nullable: true
                              type: string
                          type: object
                        nullable: true
                        type: array
                    type: object
                  mode:
                    default: Enforce
                    description: A `Shadow` policy runs on live inputs and changes nothing.
                    enum:
                    - Enforce
                    - Shadow
                    type: string
                  module:
                    description: "`builtin:NAME`, `file:NAME.wasm`, `configmap:NAME/KEY` or `oci://REF@sha256:DIGEST`."
                    type: string
                  order:
                    default: 0
                    description: Policies run after `fleet`, by ascending order and then by name.
                    format: int32
                    type: integer
                  pullSecret:
                    description: "For an `oci://` module: a Secret of type `kubernetes.io/dockerconfigjson` in the hub's namespace."
                    nullable: true
                    type: string
                  readSecrets:
                    default: false
                    description: Whether it sees Secret values, and not masks.
                    type: boolean
                  settings:
                    description: The policy's own.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - module
                type: object
              conditions:
                description: "`Ready` says how the last load went."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              hooks:
                description: The hooks that the version in force exports.
                items:
                  type: string
                type: array
              shadow:
                description: "In `Shadow` mode: what enforcing it would have changed since its spec or its module last changed."
                nullable: true
                properties:
                  clusters:
                    default: 0
                    description: The clusters on which it would have changed an object.
                    format: int64
                    type: integer
                  clustersNow:
                    default: 0
                    description: The clusters on which it would change one at this moment.
                    format: int64
                    type: integer
                  objects:
                    default: 0
                    description: An object counts once for each cluster on which it would have changed.
                    format: int64
                    type: integer
                  objectsNow:
                    default: 0
                    description: Those of the objects that it would change at this moment.
                    format: int64
                    type: integer
                  samples:
                    default: []
                    description: Ten of the changes, with failures first.
                    items:
                      properties:
                        change:
                          description: What the policy would have done.
                          type: string
                        cluster:
                          description: The MemberCluster's name.
                          type: string
                        object:
                          description: The object's kind, namespace and name.
                          type: string
                      required:
                      - change
                      - cluster
                      - object
                      type: object
                    type: array
                  since:
                    description: When counting began.
                    format: date-time
                    nullable: true
                    type: string
                  trial:
                    default: ""
                    description: Names the version of the policy that is counted.
                    type: string
                type: object
              signers:
                description: "The trusted signers of the version in force, on a hub that names any: `key NAME`, or `SUBJECT (ISSUER)`."
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        title: WasmPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementschedules.leeway.dev
spec:
  group: leeway.dev
  names:
    categories:
    - fleet
    kind: PlacementSchedule
    plural: placementschedules
    singular: placementschedule
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.revisions[0].number
      name: Latest
      type: integer
    - jsonPath: .spec.lastGood
      name: Last-Good
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          The hub's record of one placement. Only the hub writes it. It is cluster-scoped, so that no right in a namespace
          reaches it.
        properties:
          spec:
            description: |-
              The hub's record of one placement. Only the hub writes it. It is cluster-scoped, so that no right in a namespace
              reaches it.
            properties:
              clusters:
                additionalProperties:
                  properties:
                    criteriaHash:
                      description: A hash of the affinity, spread and names that it qualified under. While those stay, it is not judged again.
                      type: string
                    memberUID:
                      description: The start of its MemberCluster's UID. Another member of the same name has to qualify for itself.
                      type: string
                    pickedBecause:
                      description: Why it was picked.
                      enum:
                      - Named
                      - Matched
                      - Ranked
                      - Found
                      type: string
                    removals:
                      description: What the guard against mass removals remembers of it.
                      properties:
                        approved:
                          description: The last approval that was used. It goes into the next token, so that no token comes twice.
                          type: string
                        at:
                          default: 0
                          description: The time of the last removal, in seconds since the Unix epoch.
                          format: uint64
                          minimum: 0.0
                          type: integer
                        peak:
                          default: 0
                          description: The most objects that the cluster had during the present run of removals.
                          format: uint
                          minimum: 0.0
                          type: integer
                      type: object
                    replaces:
                      description: The drained cluster whose place it is to take, for as long as that is still picked.
                      nullable: true
                      type: string
                    score:
                      description: What `PickN` made of it then.
                      nullable: true
                      properties:
                        affinity:
                          description: The sum of the weights that it earned.
                          format: int64
                          type: integer
                        spread:
                          description: Positive if it made the spread more even, and negative if less.
                          format: int64
                          type: integer
                      type: object
                    state:
                      description: Whether it is picked, and whether it has the placement's Works.
                      enum:
                      - Scheduled
                      - Bound
                      - Unscheduled
                      - Withdrawing
                      type: string
                    target:
                      description: What the rollout has let it have.
                      nullable: true
                      properties:
                        cameFrom:
                          description: The last good revision that the cluster had before this one. A rollback may always take it back there.
                          format: int64
                          nullable: true
                          type: integer
                        digest:
                          description: Of what the revision rendered for this cluster. Changed labels give another, which has to be rolled out.
                          type: string
                        earliest:
                          description: The earliest revision that the cluster has been given. None if its Works were found.
                          format: int64
                          nullable: true
                          type: integer
                        isRollback:
                          description: Whether a rollback gave it. No user has asked for what that changes, so its writes may delete no volume.
                          type: boolean
                        isStarting:
                          description: Whether the cluster was added with the last good revision in place of the latest, and has not been ready yet.
                          type: boolean
                        revision:
                          description: None for Works that were found, and that no revision renders.
                          format: int64
                          nullable: true
                          type: integer
                        since:
                          description: When the cluster was last given something to run.
                          format: date-time
                          type: string
                        strategy:
                          description: The apply strategy that its Works have.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        unreadyOn:
                          description: "Under `ReportDiff`: the revision that the cluster had when that began, if it was not ready. It may still be down."
                          format: int64
                          nullable: true
                          type: integer
                        wasReady:
                          description: Whether the cluster was ready when it left the last good revision. If so, its failure counts against this one.
                          type: boolean
                        wasSound:
                          description: Whether it had not failed then, though it may not have been ready. If so, its failure starts an automatic rollback.
                          type: boolean
                      required:
                      - since
                      type: object
                    unpickedBecause:
                      description: Why it is no longer picked, which decides what may be deleted there.
                      nullable: true
                      type: string
                  required:
                  - memberUID
                  - pickedBecause
                  - state
                  type: object
                default: {}
                description: "By name: the clusters that are picked, or still hold the placement."
                type: object
                x-kubernetes-map-type: atomic
              departures:
                description: The objects that have left the selection, and that some cluster may still have.
                items:
                  description: Objects that left the selection together and for one reason.
                  properties:
                    deletesVolumes:
                      description: Whether they carried `leeway.dev/delete-volumes`.
                      type: boolean
                    objects:
                      additionalProperties:
                        type: string
                      description: The key of each, with the start of its UID.
                      type: object
                    reason:
                      description: None until the API server has confirmed why. Until then every cluster keeps them.
                      nullable: true
                      type: string
                    revision:
                      description: The last revision that had them.
                      format: int64
                      type: integer
                    wereDeleted:
                      description: Whether they were deleted on the hub. A rollback changes their `reason`, and not this.
                      type: boolean
                  required:
                  - objects
                  - revision
                  type: object
                type: array
              evictions:
                description: The UIDs of the evictions that were executed, until their status says so.
                items:
                  type: string
                type: array
              lastGood:
                description: The revision whose rollout succeeded last.
                format: int64
                nullable: true
                type: integer
              nextResourceIndex:
                description: The index that the next resource snapshot gets.
                format: int64
                type: integer
              otherRuns:
                description: The runs that are planned, oldest first, and those whose status does not yet say that they have ended.
                items:
                  properties:
                    applyStrategy:
                      description: The apply strategy that it releases with the revision.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    clusterCount:
                      description: How many clusters the placement asked for then, or -1 for `PickAll`.
                      format: int64
                      type: integer
                    goesBack:
                      description: Whether some cluster had a later revision when it started.
                      type: boolean
                    isAutomatic:
                      description: Whether the hub started it, for `leeway.dev/staged-strategy`.
                      type: boolean
                    latest:
                      description: The latest revision when it started. Only a later one makes the hub start a run in its place.
                      format: int64
                      type: integer
                    leavers:
                      description: The clusters that its last stage withdraws.
                      items:
                        type: string
                      type: array
                    name:
                      description: The run's name.
                      type: string
                    policyIndex:
                      description: The index of the scheduling policy's snapshot when it was planned.
                      format: int64
                      type: integer
                    problem:
                      description: Why it has failed.
                      type: string
                    revision:
                      description: The revision that it releases.
                      format: int64
                      type: integer
                    stages:
                      description: In the order in which they run.
                      items:
                        properties:
                          after:
                            description: How the approval after it stands.
                            enum:
                            - NotAsked
                            - Asked
                            - Given
                            type: string
                          before:
                            description: How the approval before it stands.
                            enum:
                            - NotAsked
                            - Asked
                            - Given
                            type: string
                          clusters:
                            default: []
                            description: In the order in which they start.
                            items:
                              type: string
                            type: array
                          ended:
                            description: When its clusters and its tasks were done.
                            format: date-time
                            nullable: true
                            type: string
                          hasWaited:
                            description: Whether its timed wait has ended.
                            type: boolean
                          healthySince:
                            description: Since when its clusters have all been ready, while its timed wait lasts.
                            format: date-time
                            nullable: true
                            type: string
                          opened:
                            description: From this moment its clusters may get the revision.
                            format: date-time
                            nullable: true
                            type: string
                          skipsTasks:
                            description: Whether it has no waits or approvals, since it releases nothing new.
                            type: boolean
                          spec:
                            description: The stage as its strategy had it when the run was planned.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          wasEmptied:
                            description: Whether all of its clusters left while it was open. It then opens again only with another.
                            type: boolean
                        required:
                        - spec
                        type: object
                      type: array
                    state:
                      description: Whether it has started or ended.
                      enum:
                      - Planned
                      - Succeeded
                      - Failed
                      - Started
                      type: string
                    strategyName:
                      description: The strategy that its stages came from.
                      type: string
                    uid:
                      description: Empty until the hub has seen the run that it creates.
                      type: string
                  required:
                  - applyStrategy
                  - clusterCount
                  - latest
                  - name
                  - policyIndex
                  - revision
                  - stages
                  - state
                  - strategyName
                  type: object
                type: array
              placement:
                description: The placement that this is the record of.
                properties:
                  name:
                    description: The placement's name.
                    type: string
                  namespace:
                    description: Only a ResourcePlacement has one.
                    nullable: true
                    type: string
                required:
                - name
                type: object
              placementUID:
                description: Its UID, which tells it from an earlier placement of that name.
                type: string
              policy:
                description: The placement's policy when clusters were last picked.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              policyIndex:
                description: The index of that policy's snapshot.
                format: int64
                type: integer
              revisions:
                default: []
                description: The revisions that are kept, newest first.
                items:
                  properties:
                    created:
                      description: When the hub cut it.
                      format: date-time
                      type: string
                    digest:
                      description: Names its content, and the Secrets that hold it.
                      type: string
                    good:
                      description: Set once its rollout has succeeded.
                      nullable: true
                      properties:
                        isPartial:
                          description: Whether its run left out a stage, or a picked cluster.
                          type: boolean
                        lacksApproval:
                          description: Whether it passed an approval only by changing no cluster. It may give a new one what nobody has seen.
                          type: boolean
                        stages:
                          description: The stages that were opened for it.
                          items:
                            type: string
                          type: array
                        strategy:
                          description: The apply strategy that it was released with.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    modules:
                      description: The stored modules of its policies.
                      items:
                        type: string
                      type: array
                    number:
                      description: Counts from 1.
                      format: int64
                      type: integer
                    overrideSnapshots:
                      description: The name of each of its overrides' snapshots, in their order. It is empty for one that was never published.
                      items:
                        type: string
                      type: array
                    resourceIndex:
                      description: The index of the resource snapshot that shows its objects. A change to overrides or policies alone keeps it.
                      format: int64
                      type: integer
                    wasTakenBack:
                      description: Whether it was rolled back automatically. That happens once.
                      type: boolean
                  required:
                  - created
                  - digest
                  - number
                  - resourceIndex
                  type: object
                type: array
              rollback:
                description: The earlier revision that is delivered in place of the latest, if one is.
                nullable: true
                properties:
                  cause:
                    description: None if a user asked for it.
                    nullable: true
                    properties:
                      cluster:
                        description: The cluster on which it failed.
                        type: string
                      failure:
                        description: How it failed there.
                        type: string
                      revision:
                        description: The revision that failed.
                        format: int64
                        type: integer
                    required:
                    - cluster
                    - failure
                    - revision
                    type: object
                  to:
                    description: The revision's number.
                    format: int64
                    type: integer
                required:
                - to
                type: object
              run:
                description: The staged run that started last, whether or not it has ended.
                nullable: true
                properties:
                  applyStrategy:
                    description: The apply strategy that it releases with the revision.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  clusterCount:
                    description: How many clusters the placement asked for then, or -1 for `PickAll`.
                    format: int64
                    type: integer
                  goesBack:
                    description: Whether some cluster had a later revision when it started.
                    type: boolean
                  isAutomatic:
                    description: Whether the hub started it, for `leeway.dev/staged-strategy`.
                    type: boolean
                  latest:
                    description: The latest revision when it started. Only a later one makes the hub start a run in its place.
                    format: int64
                    type: integer
                  leavers:
                    description: The clusters that its last stage withdraws.
                    items:
                      type: string
                    type: array
                  name:
                    description: The run's name.
                    type: string
                  policyIndex:
                    description: The index of the scheduling policy's snapshot when it was planned.
                    format: int64
                    type: integer
                  problem:
                    description: Why it has failed.
                    type: string
                  revision:
                    description: The revision that it releases.
                    format: int64
                    type: integer
                  stages:
                    description: In the order in which they run.
                    items:
                      properties:
                        after:
                          description: How the approval after it stands.
                          enum:
                          - NotAsked
                          - Asked
                          - Given
                          type: string
                        before:
                          description: How the approval before it stands.
                          enum:
                          - NotAsked
                          - Asked
                          - Given
                          type: string
                        clusters:
                          default: []
                          description: In the order in which they start.
                          items:
                            type: string
                          type: array
                        ended:
                          description: When its clusters and its tasks were done.
                          format: date-time
                          nullable: true
                          type: string
                        hasWaited:
                          description: Whether its timed wait has ended.
                          type: boolean
                        healthySince:
                          description: Since when its clusters have all been ready, while its timed wait lasts.
                          format: date-time
                          nullable: true
                          type: string
                        opened:
                          description: From this moment its clusters may get the revision.
                          format: date-time
                          nullable: true
                          type: string
                        skipsTasks:
                          description: Whether it has no waits or approvals, since it releases nothing new.
                          type: boolean
                        spec:
                          description: The stage as its strategy had it when the run was planned.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        wasEmptied:
                          description: Whether all of its clusters left while it was open. It then opens again only with another.
                          type: boolean
                      required:
                      - spec
                      type: object
                    type: array
                  state:
                    description: Whether it has started or ended.
                    enum:
                    - Planned
                    - Succeeded
                    - Failed
                    - Started
                    type: string
                  strategyName:
                    description: The strategy that its stages came from.
                    type: string
                  uid:
                    description: Empty until the hub has seen the run that it creates.
                    type: string
                required:
                - applyStrategy
                - clusterCount
                - latest
                - name
                - policyIndex
                - revision
                - stages
                - state
                - strategyName
                type: object
            required:
            - nextResourceIndex
            - placement
            - placementUID
            - policy
            - policyIndex
            type: object
        required:
        - spec
        title: PlacementSchedule
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterplacementrevisions.leeway.dev
spec:
  group: leeway.dev
  names:
    categories:
    - fleet
    kind: ClusterPlacementRevision
    plural: clusterplacementrevisions
    singular: clusterplacementrevision
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.placement
      name: Placement
      type: string
    - jsonPath: .spec.number
      name: Revision
      type: integer
    - jsonPath: .status.isGood
      name: Good
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One revision of a ClusterResourcePlacement.
        properties:
          spec:
            description: One revision of a ClusterResourcePlacement.
            properties:
              base:
                description: The revision that the changes are against. With none, all that it has counts as added.
                format: int64
                nullable: true
                type: integer
              changes:
                default: []
                description: What it added, changed and removed.
                items:
                  properties:
                    fields:
                      description: "For `Changed`: the fields that differ."
                      items:
                        properties:
                          from:
                            description: The value before, if there was one.
                            nullable: true
                            type: string
                          path:
                            description: A JSON pointer.
                            type: string
                          to:
                            description: The value after, if there is one.
                            nullable: true
                            type: string
                        required:
                        - path
                        type: object
                      type: array
                    omitted:
                      default: 0
                      description: How many more fields have changed than fit.
                      format: uint
                      minimum: 0.0
                      type: integer
                    subject:
                      description: An object, an override or a policy.
                      type: string
                    type:
                      description: "`Added`, `Changed` or `Removed`."
                      enum:
                      - Added
                      - Changed
                      - Removed
                      type: string
                  required:
                  - subject
                  - type
                  type: object
                type: array
              created:
                description: When the hub cut it.
                format: date-time
                type: string
              digest:
                description: Names its content.
                type: string
              number:
                description: Counts from 1 for each placement.
                format: int64
                type: integer
              omitted:
                default: 0
                description: How many more changes there are than fit.
                format: uint
                minimum: 0.0
                type: integer
              placement:
                description: The placement's name.
                type: string
              resourceIndex:
                description: The index of the resource snapshot that shows its objects.
                format: int64
                type: integer
            required:
            - created
            - digest
            - number
            - placement
            - resourceIndex
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              clusters:
                default: []
                description: The clusters that have been given it.
                items:
                  type: string
                type: array
              isGood:
                default: false
                description: Whether its rollout has succeeded.
                type: boolean
              wasTakenBack:
                default: false
                description: Whether it failed, and was rolled back automatically.
                type: boolean
            type: object
        required:
        - spec
        title: ClusterPlacementRevision
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementrevisions.leeway.dev
spec:
  group: leeway.dev
  names:
    categories:
    - fleet
    kind: PlacementRevision
    plural: placementrevisions
    singular: placementrevision
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.placement
      name: Placement
      type: string
    - jsonPath: .spec.number
      name: Revision
      type: integer
    - jsonPath: .status.isGood
      name: Good
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One revision of a ResourcePlacement.
        properties:
          spec:
            description: One revision of a ResourcePlacement.
            properties:
              base:
                description: The revision that the changes are against. With none, all that it has counts as added.
                format: int64
                nullable: true
                type: integer
              changes:
                default: []
                description: What it added, changed and removed.
                items:
                  properties:
                    fields:
                      description: "For `Changed`: the fields that differ."
                      items:
                        properties:
                          from:
                            description: The value before, if there was one.
                            nullable: true
                            type: string
                          path:
                            description: A JSON pointer.
                            type: string
                          to:
                            description: The value after, if there is one.
                            nullable: true
                            type: string
                        required:
                        - path
                        type: object
                      type: array
                    omitted:
                      default: 0
                      description: How many more fields have changed than fit.
                      format: uint
                      minimum: 0.0
                      type: integer
                    subject:
                      description: An object, an override or a policy.
                      type: string
                    type:
                      description: "`Added`, `Changed` or `Removed`."
                      enum:
                      - Added
                      - Changed
                      - Removed
                      type: string
                  required:
                  - subject
                  - type
                  type: object
                type: array
              created:
                description: When the hub cut it.
                format: date-time
                type: string
              digest:
                description: Names its content.
                type: string
              number:
                description: Counts from 1 for each placement.
                format: int64
                type: integer
              omitted:
                default: 0
                description: How many more changes there are than fit.
                format: uint
                minimum: 0.0
                type: integer
              placement:
                description: The placement's name.
                type: string
              resourceIndex:
                description: The index of the resource snapshot that shows its objects.
                format: int64
                type: integer
            required:
            - created
            - digest
            - number
            - placement
            - resourceIndex
            type: object
          status:
            description: What was last observed.
            nullable: true
            properties:
              clusters:
                default: []
                description: The clusters that have been given it.
                items:
                  type: string
                type: array
              isGood:
                default: false
                description: Whether its rollout has succeeded.
                type: boolean
              wasTakenBack:
                default: false
                description: Whether it failed, and was rolled back automatically.
                type: boolean
            type: object
        required:
        - spec
        title: PlacementRevision
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementconfinements.leeway.dev
spec:
  group: leeway.dev
  names:
    categories:
    - fleet
    kind: PlacementConfinement
    plural: placementconfinements
    singular: placementconfinement
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Keeps the ResourcePlacements of the namespace that it is named after to some clusters. It is cluster-scoped, so that
          no right in that namespace reaches it.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: |-
              Keeps the ResourcePlacements of the namespace that it is named after to some clusters. It is cluster-scoped, so that
              no right in that namespace reaches it.
            properties:
              clusters:
                description: The labels that a cluster must have. Each has its name as `kubernetes-fleet.io/member-name`.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                    items:
                      description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies to.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                    maxItems: 100
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                      type: string
                    description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                    maxProperties: 100
                    type: object
                    x-kubernetes-validations:
                    - message: each key of matchLabels must be a label's key, such as region or example.com/tier
                      rule: self.all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-validations:
                - message: clusters needs matchLabels or matchExpressions; to allow every cluster, delete the PlacementConfinement
                  rule: has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0
            required:
            - clusters
            type: object
        required:
        - spec
        title: PlacementConfinement
        type: object
    served: true
    storage: true
