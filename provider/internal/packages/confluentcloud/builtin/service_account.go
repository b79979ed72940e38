package builtin

import (
	"context"
	"slices"

	iam "github.com/confluentinc/ccloud-sdk-go-v2/iam/v2"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin/rest"
)

const serviceAccountType = "confluent_service_account"

var serviceAccountKind = kind{
	typeName: serviceAccountType, noun: "service account", nameKey: "display_name",
	open: func(_ context.Context, op operation) (object, error) { return serviceAccount{op}, nil },
}

func serviceAccountResource() *schema.Resource {
	return serviceAccountKind.resource(&schema.Resource{
		Description: "An identity for an application. It owns API keys, and gets its rights from role bindings and ACLs.",
		Schema: withTypeMeta(attributes{
			"display_name": str("Name of the service account, unique in the organization.", required, notEmpty),
			"description":  str("What the service account is for.", optional, computed),
		}),
	})
}

func serviceAccountLookup() *schema.Resource {
	return serviceAccountKind.lookup("Looks up a service account by its id or its name.", byIDOrName("service account", withTypeMeta(attributes{
		"description": str("What the service account is for.", computed),
	})), func(ctx context.Context, op operation) error {
		s := serviceAccount{op}
		return lookUp(ctx, op, s, "service account", s.named, accountID)
	})
}

type serviceAccount struct{ operation }

func accountID(a iam.IamV2ServiceAccount) string { return a.GetId() }

func wholeAccount(a iam.IamV2ServiceAccount) bool { return filled(a.GetId(), a.GetDisplayName()) }

func (s serviceAccount) fetch(ctx context.Context) (iam.IamV2ServiceAccount, error) {
	return rest.Of(s.iam.ServiceAccountsIamV2Api.GetIamV2ServiceAccount(ctx, s.d.Id()).Execute()).Need("an id and a name", wholeAccount)
}

func (s serviceAccount) store(a iam.IamV2ServiceAccount) error {
	return store(s.d, fields{
		"display_name": a.GetDisplayName(), "description": a.GetDescription(), "api_version": a.GetApiVersion(), "kind": a.GetKind(),
	})
}

func accounts(req iam.ApiListIamV2ServiceAccountsRequest) ([]iam.IamV2ServiceAccount, error) {
	return everyPage(req, wholeAccount, func(page iam.IamV2ServiceAccountList) ([]iam.IamV2ServiceAccount, string) {
		return page.Data, page.Metadata.GetNext()
	})
}

func (s serviceAccount) named(ctx context.Context, name string) ([]iam.IamV2ServiceAccount, error) {
	all, err := accounts(s.iam.ServiceAccountsIamV2Api.ListIamV2ServiceAccounts(ctx).DisplayName([]string{name}))
	return slices.DeleteFunc(all, func(a iam.IamV2ServiceAccount) bool { return a.GetDisplayName() != name }), err
}

func (a *api) accountListed(ctx context.Context, id string) (bool, error) {
	all, err := accounts(a.iam.ServiceAccountsIamV2Api.ListIamV2ServiceAccounts(ctx))
	return slices.Contains(idsOf(all, accountID), id), err
}

func (s serviceAccount) listed(ctx context.Context) (bool, error) {
	return s.accountListed(ctx, s.d.Id())
}

func (s serviceAccount) read(ctx context.Context) error { return readInto(ctx, s) }

func (s serviceAccount) create(ctx context.Context) error {
	name := text(s.d, "display_name")
	request := iam.IamV2ServiceAccount{DisplayName: &name, Description: unlessZero(text(s.d, "description"))}
	id, err := s.createOnce(ctx, creation{
		repetition: conflicts, name: name, importID: "<its id>",
		send: func(ctx context.Context) (string, error) {
			return newID(rest.Of(s.iam.ServiceAccountsIamV2Api.CreateIamV2ServiceAccount(ctx).IamV2ServiceAccount(request).Execute()), accountID)
		},
		find: func(ctx context.Context) ([]string, error) {
			all, err := s.named(ctx, name)
			return idsOf(slices.DeleteFunc(all, func(a iam.IamV2ServiceAccount) bool {
				return !shows(request.Description, a.GetDescription())
			}), accountID), err
		},
	})
	if err != nil {
		return err
	}
	s.d.SetId(id)
	return readBack(ctx, s.operation, s, nil)
}

func (s serviceAccount) update(ctx context.Context) error {
	edit := iam.IamV2ServiceAccount{DisplayName: changed(s.d, "display_name"), Description: changed(s.d, "description")}
	if edit != (iam.IamV2ServiceAccount{}) {
		if err := rest.Of(s.iam.ServiceAccountsIamV2Api.UpdateIamV2ServiceAccount(ctx, s.d.Id()).IamV2ServiceAccount(edit).Execute()).Err(); err != nil {
			return err
		}
	}
	return readBack(ctx, s.operation, s, func(a iam.IamV2ServiceAccount) bool {
		return shows(edit.DisplayName, a.GetDisplayName()) && shows(edit.Description, a.GetDescription())
	})
}

func (s serviceAccount) delete(ctx context.Context) error {
	sent := rest.Done(s.iam.ServiceAccountsIamV2Api.DeleteIamV2ServiceAccount(ctx, s.d.Id()).Execute())
	return confirmDelete(ctx, s.operation, s, s.limits.visible, sent)
}
