package cloud

import (
	"context"
	"io"
	"net/http"
	"strings"

	"google.golang.org/api/googleapi"
	storage "google.golang.org/api/storage/v1"
)

// ReadObject returns the text of an object. One that does not exist is empty.
func (c *Client) ReadObject(ctx context.Context, bucket, name string) (string, error) {
	_, text, err := c.readObject(ctx, bucket, name)
	return text, err
}

// readObject returns one generation of an object with its text. Generation 0 stands for no object.
func (c *Client) readObject(ctx context.Context, bucket, name string) (*storage.Object, string, error) {
	for {
		object, err := retry(ctx, c, c.objects.Get(bucket, name).Context(ctx).Do)
		if HasStatus(err, http.StatusNotFound) {
			return &storage.Object{ContentType: "text/plain"}, "", nil
		} else if err != nil {
			return nil, "", err
		}
		text, err := retry(ctx, c, func(...googleapi.CallOption) ([]byte, error) {
			resp, err := c.objects.Get(bucket, name).IfGenerationMatch(object.Generation).Context(ctx).Download()
			if err != nil {
				return nil, err
			}
			defer googleapi.CloseBody(resp)
			return io.ReadAll(resp.Body)
		})
		if !HasStatus(err, http.StatusPreconditionFailed, http.StatusNotFound) {
			return object, string(text), err
		}
		if err := c.pause(ctx); err != nil {
			return nil, "", err
		}
	}
}

// EditObject replaces an object's text with what edit returns for it, where empty text stands for no object. It
// writes only over the generation that it has read, and starts over if another writer came between.
func (c *Client) EditObject(ctx context.Context, bucket, name string, edit func(text string) (string, error)) error {
	for {
		old, text, err := c.readObject(ctx, bucket, name)
		if err != nil {
			return err
		}
		edited, err := edit(text)
		if err != nil || edited == text {
			return err
		}
		_, err = retry(ctx, c, func(...googleapi.CallOption) (*storage.Object, error) {
			if edited == "" {
				return nil, c.objects.Delete(bucket, name).IfGenerationMatch(old.Generation).Context(ctx).Do()
			}
			object := &storage.Object{Name: name, ContentType: old.ContentType, Metadata: old.Metadata}
			return c.objects.Insert(bucket, object).IfGenerationMatch(old.Generation).
				Media(strings.NewReader(edited), googleapi.ChunkSize(0), googleapi.ContentType(old.ContentType)).Context(ctx).Do()
		})
		deletedMeanwhile := edited == "" && HasStatus(err, http.StatusNotFound)
		if !deletedMeanwhile && !HasStatus(err, http.StatusPreconditionFailed) {
			return err
		}
		if err := c.pause(ctx); err != nil {
			return err
		}
	}
}
